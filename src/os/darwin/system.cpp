#include "os/system.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <span>

#include "os/posix/unix.hpp"

namespace palms::os {

// CLOCK_MONOTONIC, and with it std::chrono::steady_clock, runs on during sleep here.
Millis awake_now() {
  return std::chrono::duration_cast<Millis>(
      std::chrono::nanoseconds(clock_gettime_nsec_np(CLOCK_UPTIME_RAW)));
}

std::string machine_name() {
  std::array<unsigned char, 16> id{};
  const timespec patience{.tv_sec = 5};
  if (gethostuuid(id.data(), &patience) != 0) return "mac";
  return fmt::format("{:02x}", fmt::join(std::span(id).first(6), ""));
}

}  // namespace palms::os
