#include "os/input_wait.hpp"

namespace palms::os {

// macOS shows a system call in progress only to a debugger.
InputWait input_wait_of(const std::vector<Process>& processes, int /*descriptor*/) {
  return processes.empty() ? InputWait::No : InputWait::Maybe;
}

}  // namespace palms::os
