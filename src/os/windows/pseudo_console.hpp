// For use inside os/, on Windows.
#pragma once

#include <memory>

#include "os/pty.hpp"
#include "os/windows/win32.hpp"

namespace palms::os {

class PseudoConsole {
 public:
  // `output` is a copy of the end from which its output is read.
  PseudoConsole(void* console, KernelHandle output);
  PseudoConsole(const PseudoConsole&) = delete;
  PseudoConsole& operator=(const PseudoConsole&) = delete;
  ~PseudoConsole();

  void* get() const { return console_; }  // null after the hang-up

  // Closes it, as its command has ended. The event is set once the output is over, within a bound.
  HANDLE hang_up();

 private:
  struct Closing;
  void* console_;
  std::shared_ptr<Closing> closing_;
};

struct Pty::Parts {
  std::shared_ptr<PseudoConsole> console;
  File output;
  File input;
  File command_reads;
  File command_writes;
};

}  // namespace palms::os
