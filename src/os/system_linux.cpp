#include "os/system.hpp"

#include <unistd.h>

#include <array>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::os {
namespace {

std::string xdg_folder(const char* name, std::string_view under_home) {
  if (auto folder = variable(name); is_absolute(folder)) return folder;
  const auto home = home_folder();
  return is_absolute(home) ? join(home, under_home) : std::string();
}

// The machine id where there is one, since a laptop's host name changes with its network.
std::string machine_name() {
  const auto id = read_file("/etc/machine-id", 256).value_or("");
  if (trim(id).size() >= 12) return id.substr(0, 12);
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return host.data();
}

}  // namespace

Millis awake_now() {
  return std::chrono::duration_cast<Millis>(std::chrono::steady_clock::now().time_since_epoch());
}

// One per machine: SQLite's write-ahead log is unsafe on a home that several hosts share.
std::string default_state_folder() {
  const auto base = xdg_folder("XDG_STATE_HOME", ".local/state");
  return base.empty() ? base : join(join(base, "palms"), machine_name());
}

std::string default_config_folder() {
  const auto base = xdg_folder("XDG_CONFIG_HOME", ".config");
  return base.empty() ? base : join(base, "palms");
}

}  // namespace palms::os
