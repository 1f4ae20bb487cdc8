// The clock, folders, paths and pipes, where macOS differs from other POSIX systems.
#include "os/system.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/param.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <span>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/pipe_system.hpp"
#include "os/places.hpp"
#include "os/posix/unix.hpp"

namespace palms::os {

// CLOCK_MONOTONIC, and with it std::chrono::steady_clock, runs on during sleep here.
Millis awake_now() {
  return std::chrono::duration_cast<Millis>(
      std::chrono::nanoseconds(clock_gettime_nsec_np(CLOCK_UPTIME_RAW)));
}

std::string machine_name() {
  std::array<unsigned char, 16> id{};
  const timespec timeout{.tv_sec = 5};
  if (gethostuuid(id.data(), &timeout) != 0) return "mac";
  return fmt::format("{:02x}", fmt::join(std::span(id).first(6), ""));
}

std::string application_settings_folder() {
  return join(home_folder(), "Library/Application Support");
}

// The scripts have been seen only on Linux.
bool supports_shell_prefix() {
  return true;
}

// The usual volume ignores case. Resolving a path gives the spelling on disk of what exists.
std::string comparable(std::string_view path) {
  return lower_ascii(path);
}

// A path through /dev/fd does not lead into a folder here.
FolderAlias alias_of(const std::string& folder) {
  return {File(), folder};
}

// The kernel grows a pipe by itself, up to this size.
std::size_t pipe_capacity(int /*descriptor*/) {
  return std::size_t{64} << 10;
}

void enlarge_pipe(int /*descriptor*/) {}

std::string path_of_descriptor(int descriptor) {
  std::array<char, MAXPATHLEN> path{};
  return fcntl(descriptor, F_GETPATH, path.data()) == 0 ? path.data() : "";
}

}  // namespace palms::os
