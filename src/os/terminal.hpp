// What a standard stream is connected to.
#pragma once

#include <cstddef>
#include <optional>

#include "os/file.hpp"

namespace palms::os {

struct TerminalSize {
  std::size_t columns = 80;
  std::size_t rows = 24;
};

// Empty when `file` is not a terminal. One that does not know its size has the default.
std::optional<TerminalSize> terminal_size(const File& file);

// Whether that terminal now belongs to another job, as it does after `palms run … &`.
bool in_background(const File& terminal);

}  // namespace palms::os
