// A call of Codex's shell tool. Codex has no setting for its shell, but it can set BASH_ENV and
// ZDOTDIR. The start-up file that they name replaces the shell with
//   palms --shell --codex SHELL FLAGS SCRIPT
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "agents/prefix/tool_call.hpp"

namespace palms::agents {

constexpr std::string_view codex_flag = "--codex";

std::string_view codex_bash_startup();
std::string_view codex_zsh_startup();

// `shell` is SHELL FLAGS SCRIPT.
ClientCall call_from_codex(std::span<const std::string> shell);

}  // namespace palms::agents
