// For use inside os/, on POSIX systems.
#pragma once

#include "os/pty.hpp"

namespace palms::os {

struct Pty::Parts {
  File master;
  File output;
  File input;
  File command_side;
};

}  // namespace palms::os
