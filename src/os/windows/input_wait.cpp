#include "os/input_wait.hpp"

namespace palms::os {

// Windows does not show what a process waits for.
InputWait input_wait_of(const std::vector<Process>& /*processes*/, int /*descriptor*/) {
  return InputWait::Maybe;
}

}  // namespace palms::os
