// Takes a script apart, for wording, warnings and claims. No status rests on it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace palms::shell {

// One simple command of a script, with its quoting removed and only braces expanded.
struct SimpleCommand {
  std::vector<std::string> words;
  std::vector<std::string> redirected_to;  // the targets of > and >>
  std::vector<std::string> read_from;      // those of <
  bool piped = false;                      // its output goes into a pipe
  // Names the subshell that it runs in. The name of an enclosing shell is a prefix of it.
  std::string scope;
};

// Splits a POSIX shell script. Reserved words and assignments before a command are dropped, and so
// are comments and here-documents; a command substitution becomes a command of its own.
std::vector<SimpleCommand> simple_commands(std::string_view script);

// The script of `sh -c SCRIPT` and the like; else the command alone.
std::vector<SimpleCommand> commands_in(const std::vector<std::string>& argv);

// `list` has spaces between its words.
bool is_listed(std::string_view word, std::string_view list);

// The last part of a path, as any system writes it.
std::string_view program_in(std::string_view path);

}  // namespace palms::shell
