// Reads the script that a client hands to the prefix. It runs unchanged whatever is read here.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/system.hpp"

namespace palms::agents {

// The agent's own command, when `script` is a call of Claude Code's Bash tool:
//   [PREAMBLE &&] eval COMMAND [< /dev/null] && pwd -P >| FILE
std::optional<std::string> tool_call_command(std::string_view script);

// The arguments that run `script` in the shell that the client wrote it for.
std::vector<std::string> shell_invocation(const std::string& script, bool is_tool_call,
                                          const os::Environment& environment);

}  // namespace palms::agents
