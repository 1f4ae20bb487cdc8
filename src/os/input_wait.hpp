// Whether processes are waiting for input, as far as the system tells.
#pragma once

#include <vector>

#include "os/process.hpp"

namespace palms::os {

// In rising order.
enum class InputWait {
  No,
  Maybe,  // one waits for that input among other things, or the system does not tell
  Yes,    // one is blocked in a read of a terminal, or of the pipe that `descriptor` writes to
};

InputWait input_wait_of(const std::vector<Process>& processes, int descriptor);

}  // namespace palms::os
