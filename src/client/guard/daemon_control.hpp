// Starts, stops and inspects the daemon on request.
#pragma once

#include <optional>

#include "base/result.hpp"
#include "client/session.hpp"
#include "guard/daemon/protocol.hpp"

namespace palms::client {

using DaemonStatus = guard::daemon::Status;

// Nothing when there is no daemon. One that does not answer is an error.
Result<std::optional<DaemonStatus>> daemon_status(Session& session);
// Returns once one answers, be it new or not.
Result<std::optional<DaemonStatus>> start_daemon(Session& session);
// Returns once it is gone, and says whether there was one. Runs go on.
Result<bool> stop_daemon(Session& session);
// After the journal has been cleaned. It does not wait.
void drop_baselines(Session& session);

}  // namespace palms::client
