#include "os/system.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/posix/exec.hpp"
#include "os/posix/unix.hpp"
#include "os/signals.hpp"

namespace palms::os {
namespace {

bool started_ignoring_pipe = false;
bool started_ignoring_size = false;

std::string xdg_folder(const char* name, std::string_view under_home) {
  if (auto folder = variable(name); is_absolute(folder)) return folder;
  const auto home = home_folder();
  return is_absolute(home) ? join(home, under_home) : std::string();
}

}  // namespace

bool VariableOrder::operator()(const std::string& one, const std::string& other) const {
  return one < other;
}

std::vector<std::string> start_program(int argc, char** argv) {
  // Otherwise the next file to be opened would become a standard stream.
  for (int descriptor = 0; descriptor <= 2; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  // A dead peer or a file size limit must be a failed write. Children get the defaults back.
  started_ignoring_pipe = std::signal(SIGPIPE, SIG_IGN) == SIG_IGN;
  started_ignoring_size = std::signal(SIGXFSZ, SIG_IGN) == SIG_IGN;
  relax_umask();
  return {argv, argv + argc};
}

std::vector<std::string> signals_ignored_at_start() {
  std::vector<std::string> names;
  for (int number = 1; number < NSIG; ++number) {
    if (number == SIGPIPE && !started_ignoring_pipe) continue;
    if (number == SIGXFSZ && !started_ignoring_size) continue;
    if (auto name = signal_name(number); ignores_signal(name)) names.push_back(std::move(name));
  }
  return names;
}

std::string home_folder() {
  return variable("HOME");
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

std::vector<std::string> temporary_places() {
  std::vector<std::string> places{"/tmp", "/var/tmp", "/dev/shm"};
  if (auto chosen = variable("TMPDIR"); is_absolute(chosen)) {
    places.insert(places.begin(), std::move(chosen));
  }
  return places;
}

Result<> make_private(const std::string& folder) {
  const auto info = info_of(folder);
  if (!info) return fail(info.error());
  if (info->owner != geteuid()) return fail(Errc::Denied, folder + " belongs to another user");
  // A folder that all users share, such as /tmp, is not ours to close.
  if ((info->permissions & 01000) != 0)
    return fail(Errc::Denied, folder + " is shared by all users");
  if ((info->permissions & 077) == 0) return {};
  return set_permissions(folder, info->permissions & 0700);
}

std::string find_program(const std::string& name, std::string_view search_path) {
  for (const auto folder : split(search_path, ':')) {
    auto path = join(folder.empty() ? "." : folder, name);
    if (access(path.c_str(), X_OK) != 0) continue;
    if (const auto info = info_of(path); info && info->kind == FileInfo::Kind::File) return path;
  }
  return {};
}

}  // namespace palms::os
