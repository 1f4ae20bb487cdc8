#pragma once

namespace palms::guard::daemon {

// The daemon's role. Its starter has taken the lock and bound the endpoint.
int run_daemon();

}  // namespace palms::guard::daemon
