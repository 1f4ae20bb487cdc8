// `palms --shell SCRIPT`, which stands in front of every shell call of the user's agent.
//
// The script runs exactly once: under a keeper when it is a call of the shell tool and all goes
// well, and else in a shell that takes this process's place.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace palms::agents {

// Through a link of this name, the program is the prefix with no flag. Claude Code takes its
// prefix for one path when it starts an MCP server.
constexpr std::string_view prefix_link_name = "palms --shell";

// `words` follow --shell.
int run_prefix(std::span<const std::string> words);

// The same, through a link that has a shell's name.
bool is_shell_link(std::string_view name);
int run_as_shell(std::string_view name, std::span<const std::string> words);

}  // namespace palms::agents
