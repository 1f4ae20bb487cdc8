// A call of a client that lets its shell be chosen, as opencode does. It starts the program through
// a link with the name of the user's shell, and with that shell's arguments.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "agents/prefix/tool_call.hpp"

namespace palms::agents {

constexpr std::array<std::string_view, 2> shell_link_names{"bash", "zsh"};

// It is the agent's call only where the client has set PALMS_SHELL_CALLER. PALMS_SHELL names the
// real shell.
ClientCall call_through_shell_link(std::string_view name, std::span<const std::string> words);

}  // namespace palms::agents
