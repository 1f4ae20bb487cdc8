// A terminal for a command, with this process at the other side.
#pragma once

#include <memory>
#include <string>

#include "base/result.hpp"
#include "os/file.hpp"
#include "os/terminal.hpp"

namespace palms::os {

// The keys that type `text`, and those that end the input.
std::string keys_for(std::string text);
std::string keys_for_end(bool mid_line);

class Pty {
 public:
  static Result<std::unique_ptr<Pty>> open(TerminalSize size);
  ~Pty();

  // What the command prints and what it reads, each to be taken once and made a Stream.
  File take_output();
  File take_input();

  void resize(TerminalSize size) const;
  // Call once the command has started, so that the output ends when its last writer is gone.
  void release_command_side();

  // For use inside os/.
  struct Parts;
  const Parts& parts() const { return *parts_; }

 private:
  Pty();

  std::unique_ptr<Parts> parts_;
};

}  // namespace palms::os
