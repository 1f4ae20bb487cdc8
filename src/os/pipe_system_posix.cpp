#include "os/pipe_system.hpp"

#include <unistd.h>

#include <cerrno>

namespace palms::os {

std::optional<std::size_t> read_available(int descriptor, std::span<char> buffer) {
  while (true) {
    const auto count = ::read(descriptor, buffer.data(), buffer.size());
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno == EAGAIN) return std::nullopt;
    if (errno != EINTR) return 0;
  }
}

}  // namespace palms::os
