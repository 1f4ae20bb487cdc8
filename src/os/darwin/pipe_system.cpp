#include "os/pipe_system.hpp"

namespace palms::os {

// The kernel grows a pipe by itself, up to this size.
std::size_t pipe_capacity(int /*descriptor*/) {
  return std::size_t{64} << 10;
}

void enlarge_pipe(int /*descriptor*/) {}

}  // namespace palms::os
