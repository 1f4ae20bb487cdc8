// Works out which processes a script's kill commands would hit if they ran now.
#pragma once

#include <string>

#include "protocol/messages.hpp"
#include "shell/kill_command.hpp"

namespace palms::client {

// `folder` is where the script starts. It signals nothing and runs nothing.
protocol::request::KillAim aim_of(const shell::Kills& kills, const std::string& folder);

}  // namespace palms::client
