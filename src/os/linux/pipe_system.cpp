#include "os/pipe_system.hpp"

#include <fcntl.h>

namespace palms::os {

std::size_t pipe_capacity(int descriptor) {
  const int size = fcntl(descriptor, F_GETPIPE_SZ);
  return size > 0 ? static_cast<std::size_t>(size) : std::size_t{1} << 20;
}

void enlarge_pipe(int descriptor) {
  fcntl(descriptor, F_SETPIPE_SZ, 1 << 20);
}

}  // namespace palms::os
