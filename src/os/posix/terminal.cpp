#include <sys/ioctl.h>
#include <unistd.h>

#include "os/terminal.hpp"

namespace palms::os {

std::optional<TerminalSize> terminal_size(const File& file) {
  winsize size{};
  if (::ioctl(file.descriptor(), TIOCGWINSZ, &size) != 0) return std::nullopt;
  if (size.ws_col == 0 || size.ws_row == 0) return TerminalSize{};
  return TerminalSize{.columns = size.ws_col, .rows = size.ws_row};
}

bool in_background(const File& terminal) {
  const pid_t owner = ::tcgetpgrp(terminal.descriptor());
  return owner > 0 && owner != ::getpgrp();
}

}  // namespace palms::os
