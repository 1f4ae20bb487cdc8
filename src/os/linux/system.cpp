#include "os/system.hpp"

#include <unistd.h>

#include <array>

#include "base/text.hpp"
#include "os/fs.hpp"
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

}  // namespace palms::os
