// Tells the keepers of a caller's live runs that one of its shell calls is about to run a kill
// command, and what that is aimed at. An end that the kill explains is then TERMINATED.
#pragma once

#include <string>

#include "client/session.hpp"
#include "shell/kill_command.hpp"

namespace palms::client {

enum class KillStart {
  Now,            // the call is being carried out
  OncePermitted,  // a person may yet refuse it
};

// Covers the runs that are live now, for a minute at most. It waits a moment for their keepers.
void announce_kill(Session& session, const std::string& call_id, const std::string& command,
                   const shell::Kills& kills, KillStart start);

// The call has ended. What it killed gets a moment more to exit.
void close_kill(Session& session, const std::string& call_id);

}  // namespace palms::client
