// The clock, folders, paths and pipes, where Linux differs from other POSIX systems.
#include "os/system.hpp"

#include <unistd.h>

#include <array>

#include <fcntl.h>
#include <fmt/format.h>
#include <utility>
#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/pipe_system.hpp"
#include "os/places.hpp"
#include "os/posix/unix.hpp"

namespace palms::os {

std::string machine_name() {
  const auto id = read_file("/etc/machine-id", 256).value_or("");
  if (trim(id).size() >= 12) return id.substr(0, 12);
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return host.data();
}

Millis awake_now() {
  return std::chrono::duration_cast<Millis>(std::chrono::steady_clock::now().time_since_epoch());
}

std::string application_settings_folder() {
  return xdg_config_folder();
}

bool supports_shell_prefix() {
  return true;
}

std::string comparable(std::string_view path) {
  return std::string(path);
}

FolderAlias alias_of(const std::string& folder) {
  File holder(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  auto path = holder ? fmt::format("/proc/self/fd/{}", holder.descriptor()) : folder;
  return {std::move(holder), std::move(path)};
}

std::size_t pipe_capacity(int descriptor) {
  const int size = fcntl(descriptor, F_GETPIPE_SZ);
  return size > 0 ? static_cast<std::size_t>(size) : std::size_t{1} << 20;
}

// Past a limit, 64 MiB by default, each new pipe of the user gets only 8 KiB. The spare pipes show
// that room for some 60 ordinary ones is left after this.
void enlarge_pipe(int descriptor) {
  constexpr int size = 1 << 20;
  std::array<File, 4> spares;
  for (auto& spare : spares) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
    spare = File(ends[0]);
    close(ends[1]);
    if (fcntl(spare.descriptor(), F_SETPIPE_SZ, size) < 0) return;
  }
  fcntl(descriptor, F_SETPIPE_SZ, size);
}

std::string path_of_descriptor(int descriptor) {
  return "/proc/self/fd/" + std::to_string(descriptor);
}

}  // namespace palms::os
