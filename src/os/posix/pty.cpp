#include "os/pty.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "os/error.hpp"
#include "os/posix/pty_parts.hpp"

namespace palms::os {

Pty::Pty() : parts_(std::make_unique<Parts>()) {}

Pty::~Pty() = default;

Result<std::unique_ptr<Pty>> Pty::open(TerminalSize size) {
  std::unique_ptr<Pty> pty(new Pty());
  auto& parts = *pty->parts_;
  parts.master = File(posix_openpt(O_RDWR | O_NOCTTY));
  const int master = parts.master.descriptor();
  const char* name =
      master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0 ? ptsname(master) : nullptr;
  if (name != nullptr) parts.command_side = File(::open(name, O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (parts.command_side) parts.output = File(fcntl(master, F_DUPFD_CLOEXEC, 0));
  if (parts.output) parts.input = File(fcntl(master, F_DUPFD_CLOEXEC, 0));
  if (!parts.input) return system_failure(errno, "open a terminal");
  pty->resize(size);
  return pty;
}

File Pty::take_output() {
  return std::move(parts_->output);
}

File Pty::take_input() {
  return std::move(parts_->input);
}

void Pty::resize(TerminalSize size) const {
  const winsize window{static_cast<unsigned short>(size.rows),
                       static_cast<unsigned short>(size.columns), 0, 0};
  ioctl(parts_->master.descriptor(), TIOCSWINSZ, &window);
}

void Pty::release_command_side() {
  parts_->command_side.close();
}

std::string keys_for(std::string text) {
  return text;
}

// In the middle of a line, the first Ctrl-D only hands that line over.
std::string keys_for_end(bool mid_line) {
  return mid_line ? "\x04\x04" : "\x04";
}

}  // namespace palms::os
