#include "os/pipe_system.hpp"

#include <poll.h>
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

void await_readiness(int descriptor, Readiness readiness) {
  pollfd watched{descriptor, static_cast<short>(readiness == Readiness::ToRead ? POLLIN : POLLOUT)};
  poll(&watched, 1, -1);
}

}  // namespace palms::os
