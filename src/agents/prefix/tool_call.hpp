// Reads the script that a client hands to the prefix. It runs unchanged whatever is read here.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/system.hpp"

namespace palms::agents {

// What a client has asked its shell to do.
struct ClientCall {
  std::optional<std::string> command;  // the agent's own; absent where this is no call of its tool
  std::vector<std::string> shell;      // the arguments that run it
  std::string caller;                  // empty where the client does not say
  bool sandboxed = false;              // by the client, which may put the state folder out of reach
};

// The agent's own command, when `script` is a call of Claude Code's Bash tool:
//   [PREAMBLE &&] eval COMMAND [< /dev/null] && pwd -P >| FILE
std::optional<std::string> tool_call_command(std::string_view script);

// The arguments that run `script` in the shell that the client wrote it for.
std::vector<std::string> shell_invocation(const std::string& script, bool is_tool_call,
                                          const os::Environment& environment);

ClientCall call_from_claude(const std::string& script);

}  // namespace palms::agents
