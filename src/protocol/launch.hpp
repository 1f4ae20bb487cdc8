// What a caller hands to the keeper that it starts. The gateway of a host gets it too, and
// may be older, so a member keeps its meaning.
#pragma once

#include <cstddef>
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
  CallerPipe,  // with lifetime "caller": it reaches its end when the caller is gone
  Input,       // with passthrough: the caller's standard input
  Output,      // with passthrough: those of the caller's output streams that are plain files
  Errors,
};

// Whether the starting caller gets the raw output, and lends the command its standard input.
enum class Passthrough { None, OneStream, TwoStreams };

// The ways in which a shell call under the prefix differs from any other run.
struct Policy {
  Passthrough passthrough = Passthrough::None;
  bool adds_variables = true;     // PALMS_RUN_ID, and those that prevent a hang
  bool lets_tree_settle = true;   // what outlives the command gets a moment to end by itself
  bool advises_on_fields = true;  // summaries and warnings may suggest a field of the contract
  std::int64_t proxy_pid = 0;  // a process that stands for the command: a kill of it hits the run
  std::vector<std::string> ignored_signals;
};

// The first message. It comes once the run is in the database; without it nothing runs.
struct Launch {
  store::Home home;
  store::Manifest manifest;
  task::Contract contract;  // unmasked, so never stored
  Policy policy;
  std::vector<std::string> shared_helpers;
  std::vector<std::string> warnings;
  std::vector<std::string> secrets;  // in the contract, as the machine that sent it knows them
};

Json to_json(const Launch& launch);
std::optional<Launch> launch_from(const Json& json);

}  // namespace palms::protocol
