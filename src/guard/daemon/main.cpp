#include "guard/daemon/main.hpp"

#include <cstdlib>
#include <optional>
#include <utility>

#include "guard/daemon/server.hpp"
#include "os/detach.hpp"
#include "os/endpoint.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/process.hpp"
#include "os/signals.hpp"
#include "os/watcher.hpp"
#include "store/roles.hpp"

namespace palms::guard::daemon {
namespace {

// The inode stays taken while the daemon has the file open, so no other file can pass for it.
std::uint64_t lock_identity(const store::Home& home) {
  return os::info_of(lock_in(home)).value_or(os::FileInfo()).inode;
}

}  // namespace

int run_daemon() {
  auto lock = os::take_passed(static_cast<std::size_t>(Passed::Lock));
  auto endpoint = os::take_passed(static_cast<std::size_t>(Passed::Endpoint));
  if (!lock || !endpoint) return 125;
  os::set_own_name(store::daemon_role);
  os::raise_open_file_limit();
  const auto home = store::Home::locate();
  const auto folder = folder_in(home);
  const auto own_lock = lock_identity(home);
  store_identity(home, os::own_process().id);

  os::Loop loop;
  Server server(loop, home);
  bool state_is_gone = false;
  bool signalled = false;
  const auto check_home = [&] { state_is_gone = own_lock == 0 || lock_identity(home) != own_lock; };
  const auto own_folder =
      os::Watcher::open(loop, folder, {[&](const std::string&) { check_home(); }, check_home});
  if (own_folder) (void)(*own_folder)->include("");
  check_home();
  const os::SignalWatch signals(loop, {"SIGTERM", "SIGINT", "SIGHUP", "SIGCONT"},
                                [&](const os::SignalInfo& signal) {
                                  if (signal.name == "SIGCONT") return server.resume();
                                  signalled = true;
                                });
  std::optional<os::Listener> listener;
  listener.emplace(loop, folder, std::move(endpoint), [&](os::File socket) {
    check_home();  // no watch reports that a folder further up was moved
    server.add_peer(std::move(socket));
  });
  loop.run_until([&] { return server.done() || state_is_gone || signalled; });

  server.leave();
  if (!state_is_gone) os::remove_endpoint(folder);
  listener.reset();
  lock.close();
  // A tracker may be waiting for git, and has nothing to save.
  std::_Exit(0);
}

}  // namespace palms::guard::daemon
