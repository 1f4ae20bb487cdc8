// A call of Claude Code's Bash tool on Windows. There its prefix setting would also put the user's
// MCP servers, such as `cmd /c npx`, through Git Bash. So a start-up file replaces the shell with
//   palms --shell --git-bash SHELL --script=SCRIPT
#pragma once

#include <string>
#include <string_view>

#include "agents/prefix/tool_call.hpp"

namespace palms::agents {

constexpr std::string_view git_bash_flag = "--git-bash";
constexpr std::string_view git_bash_script_flag = "--script=";

std::string git_bash_startup(std::string_view program);

// It changes this process's environment to the one that the shell needs.
ClientCall call_from_git_bash(const std::string& shell, const std::string& script);

}  // namespace palms::agents
