// A run's two dealings with the daemon. The run depends on neither: a fault in one is a warning.
#pragma once

#include <optional>
#include <string>
#include "client/query/lookup.hpp"
#include "protocol/launch.hpp"
#include "task/record.hpp"

namespace palms::client {

// Before the command starts: has the daemon watch a guarded run in a git workspace. It sends one
// message, and waits neither for the daemon nor for git. Returns a warning, if any.
std::optional<std::string> ask_to_watch(Session& session, const protocol::Launch& launch);

// For a run that has ended: waits, within a bound, until the daemon has passed the run's last
// writes to the journal. Only the first caller after the end has anything to wait for.
task::PathList catch_up(Session& session, const Run& run);

}  // namespace palms::client
