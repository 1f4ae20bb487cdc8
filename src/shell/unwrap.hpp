// Sees through programs that only run another command: sudo, env, timeout, sh -c, find -exec.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shell/script.hpp"

namespace palms::shell {

// The commands that `commands` come to, in order. A wrapper's redirections come before what it
// runs, as a command without words.
std::vector<SimpleCommand> unwrapped(const std::vector<SimpleCommand>& commands);

// Where the program stands in `argv`, past the wrappers that hand on every variable.
std::size_t start_of_wrapped(std::span<const std::string> argv);

// In lower case, without its folder or ".exe".
std::string bare_program_name(std::string_view path);

}  // namespace palms::shell
