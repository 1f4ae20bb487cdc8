#include "client/guard/daemon_connection.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/json.hpp"
#include "client/wait/link.hpp"
#include "os/detach.hpp"
#include "os/endpoint.hpp"
#include "os/fs.hpp"
#include "os/lock.hpp"
#include "os/system.hpp"
#include "store/roles.hpp"

namespace palms::client {
namespace {

// Another caller has the lock and is about to bind, or a daemon is about to free it.
constexpr Millis longest_start_pause{64};

// The daemon outlives its starter and serves others, so it gets only what finds git and settings.
os::Environment daemon_environment(const store::Home& home) {
  static constexpr std::array names{"PATH",
                                    "HOME",
                                    "XDG_CONFIG_HOME",
                                    "XDG_STATE_HOME",
                                    "GIT_CONFIG_GLOBAL",
                                    "GIT_CONFIG_SYSTEM",
                                    "GIT_CONFIG_NOSYSTEM",
                                    "ASAN_OPTIONS",
                                    "UBSAN_OPTIONS",
                                    "SystemRoot",
                                    "USERPROFILE",
                                    "APPDATA",
                                    "LOCALAPPDATA",
                                    "PATHEXT"};
  os::Environment kept;
  for (const auto* name : names) {
    if (auto value = os::variable(name); !value.empty()) kept[name] = std::move(value);
  }
  if (!os::variable("PALMS_HOME").empty()) kept["PALMS_HOME"] = home.state;
  return kept;
}

// Once the endpoint is bound, callers can send, though the daemon is not yet running.
Result<> start_daemon_process(const store::Home& home) {
  const auto folder = guard::daemon::folder_in(home);
  PALMS_TRY(os::make_folders(folder));
  const auto lock = os::try_lock(guard::daemon::lock_in(home));
  PALMS_TRY(lock);
  os::remove_endpoint(folder);
  const auto endpoint = os::bind_endpoint(folder);
  PALMS_TRY(endpoint);
  const auto environment = daemon_environment(home);
  return os::start_detached({std::string(store::daemon_role)}, {&*lock, &*endpoint}, &environment);
}

}  // namespace

Result<std::unique_ptr<DaemonConnection>> DaemonConnection::connect(os::Loop& loop,
                                                                    const store::Home& home) {
  auto socket = os::connect_endpoint(guard::daemon::folder_in(home));
  if (socket) return std::make_unique<DaemonConnection>(loop, std::move(*socket));
  const bool held = os::is_locked(guard::daemon::lock_in(home)).value_or(false);
  return fail(held ? Errc::Internal : Errc::NotFound, socket.error().message);
}

Result<std::unique_ptr<DaemonConnection>> DaemonConnection::connect_or_start(
    os::Loop& loop, const store::Home& home) {
  for (Millis pause{1};; pause *= 2) {
    auto line = connect(loop, home);
    if (line || pause > longest_start_pause) return line;
    const auto started = start_daemon_process(home);
    if (!started && started.error().code != Errc::Exists) return fail(started.error());
    if (!started) os::pause_for(pause);
  }
}

void DaemonConnection::send(const guard::daemon::Request& request) {
  channel_.send(to_json(request));
}

bool DaemonConnection::await(Millis timeout,
                             const std::function<bool(const guard::daemon::Reply&)>& is_last) {
  if (!std::exchange(listening_, true)) {
    channel_.listen(
        [this](const Json& message) { unread_.push_back(guard::daemon::reply_from(message)); },
        [this] { closed_ = true; });
  }
  bool done = false;
  run_until(loop_, timeout, [&] {
    while (!done && !unread_.empty()) {
      done = is_last(unread_.front());
      unread_.erase(unread_.begin());
    }
    return done || closed_;
  });
  return done;
}

}  // namespace palms::client
