// Stops runs. A name is resolved once, and the stop then travels to that one run's keeper.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "client/query/lookup.hpp"
#include "client/reply.hpp"

namespace palms::client {

struct StopOptions {
  std::string reason;
  // Signals nothing: an end within 60 s that is neither a success nor a crash is TERMINATED.
  bool expect = false;
  // Where its host is unreachable, the run ends as LOST here, whatever it does there.
  bool abandon = false;
  task::Status status = task::Status::Terminated;
  std::optional<Millis> timeout;   // ends only the wait for the tree to go
  bool omits_seen_output = false;  // as for a wait
};

// Returns the event when the whole tree is gone. The record is a live one with `expect`, after the
// timeout, or when the command cannot be signalled.
Result<Reply> stop(Session& session, const std::string& id, const StopOptions& options);

// The same for several ids. When one is unknown, none is stopped.
Result<Reply> stop_each(Session& session, const std::vector<std::string>& ids,
                        const StopOptions& options);

// The same for several at once. One that has vanished has no record.
Result<Reply> stop_runs(Session& session, const std::vector<Run>& runs, const StopOptions& options);

// The same for every live run that this caller started, but the one that it runs inside.
Result<Reply> stop_mine(Session& session, const StopOptions& options);

}  // namespace palms::client
