// What a caller hands to the keeper that it starts, and the messages that follow.
//
// To the keeper:   launch, watch {progress}, status, join {caller, request_id},
//                  stop {status, by, reason}, declare {id, any_end, for_ms, by, reason}
//                  shorten {id, for_ms}, seek {pattern}, input {bytes, eof, typing, by}, attach,
//                  resize {columns, rows}
// From the keeper: changed {record}, answer {record}, notice, progress {line, text},
//                  output {bytes, errors}, match {number, line}, hopeless {record}, stuck {record},
//                  ended {record}
// `status`, `declare`, `shorten`, `seek` and `input` each get one `answer`, unless `ended` comes
// first. That of an `input` that was not taken has `refused`, with the cause.
//
// With the shell prefix alone. To the keeper: signalled {by, reason}, hang_up {errors}. From it:
// starting, before the command can run; undeclared, when `signalled` is a stop in its own right.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "store/home.hpp"
#include "store/manifest.hpp"
#include "task/contract.hpp"

namespace palms::protocol {

// The places of the files that a keeper inherits.
enum class Passed : std::size_t {
  Lock,
  Endpoint,  // none in standalone mode
  Incoming,
  Outgoing,
  StartPermit,
  Lifeline,  // with lifetime "caller": it reaches its end when the caller is gone
  Input,     // under the prefix: the caller's standard input
  Output,    // under the prefix: those of the caller's output streams that are plain files
  Errors,
  QuietMarks,
};

// Under the shell prefix, the caller gets the raw output and the command gets no added variable.
enum class Passthrough { None, OneStream, TwoStreams };

struct Launch {
  store::Home home;
  store::Manifest manifest;
  task::Contract contract;  // unmasked, so never stored
  Passthrough passthrough = Passthrough::None;
  std::vector<std::string> ignored_signals;  // under the prefix
  std::vector<std::string> shared_helpers;
  std::vector<std::string> warnings;  // none is sent: the keeper gathers them here
};

Json to_json(const Launch& launch);
std::optional<Launch> launch_from(const Json& json);

// The caller's word that the run is in the database, and may start. It is all that comes through
// its pipe. A keeper that gets none leaves, and nothing has run.
struct StartPermit {
  std::int64_t seq = 0;  // the run's place in the order of starting
  std::vector<std::string> warnings;
};

Json to_json(const StartPermit& permit);
StartPermit permit_from(const Json& json);

// Whether the reservation can neither refuse the run nor change how it starts. Its keeper may then
// get the launch early, and prepare all but the execution while it waits for the permit.
bool needs_only_an_entry(const task::Contract& contract);

}  // namespace palms::protocol
