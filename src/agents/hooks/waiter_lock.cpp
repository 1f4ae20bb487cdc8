#include "agents/hooks/waiter_lock.hpp"

#include <chrono>
#include <utility>
#include <vector>

#include "base/hash.hpp"
#include "os/endpoint.hpp"
#include "os/fs.hpp"
#include "os/lock.hpp"
#include "os/path.hpp"
#include "os/system.hpp"

namespace palms::agents::hooks {
namespace {

// A waiter that was dismissed a moment ago may still be leaving.
constexpr int attempts_at_post = 20;
constexpr Millis pause_between_attempts{20};
constexpr std::chrono::days abandoned_post_age{1};

std::string post_folder(const store::Home& home, const std::string& caller) {
  return os::join(home.state, "waiters/" + hash_of(caller).substr(0, 16));
}

std::string woken_mark(const std::string& folder) {
  return os::join(folder, "woken");
}

std::string post_lock(const std::string& folder) {
  return os::join(folder, "lock");
}

// A waiter that was killed leaves its folder behind.
void clear_abandoned_posts(const std::string& posts) {
  for (const auto& name : os::names_in(posts).value_or(std::vector<std::string>())) {
    const auto folder = os::join(posts, name);
    const auto info = os::info_of(folder);
    if (!info || os::wall_now() - info->modified < abandoned_post_age) continue;
    if (const auto lock = os::try_lock(post_lock(folder))) (void)os::remove_tree(folder);
  }
}

Result<os::File> lock_post(const std::string& folder) {
  for (int attempt = 1;; ++attempt) {
    auto lock = os::make_folders(folder).and_then([&] { return os::try_lock(post_lock(folder)); });
    if (lock || attempt == attempts_at_post) return lock;
    os::pause_for(pause_between_attempts);
  }
}

}  // namespace

Result<WaiterLock> WaiterLock::take(const store::Home& home, const std::string& caller) {
  const auto folder = post_folder(home, caller);
  clear_abandoned_posts(os::parent_of(folder));
  auto lock = lock_post(folder);
  if (!lock) return fail(lock.error());
  WaiterLock held{.folder = folder, .lock = std::move(*lock)};
  os::remove_endpoint(folder);
  auto endpoint = os::exists(woken_mark(folder)) ? fail(Errc::Exists, "a wake-up is on its way")
                                                 : os::bind_endpoint(folder);
  if (!endpoint) {
    held.leave();
    return fail(endpoint.error());
  }
  held.endpoint = std::move(*endpoint);
  return held;
}

Result<> WaiterLock::mark_woken() const {
  return os::write_file(woken_mark(folder), "");
}

void WaiterLock::unmark_woken() const {
  (void)os::remove_file(woken_mark(folder));
}

void WaiterLock::leave() {
  os::remove_endpoint(folder);
  (void)os::remove_file(post_lock(folder));
  (void)os::remove_folder(folder);
  lock.close();
}

void dismiss_waiter(const store::Home& home, const std::string& caller) {
  const auto folder = post_folder(home, caller);
  if (!os::exists(folder)) return;
  (void)os::connect_endpoint(folder);
  (void)os::remove_file(woken_mark(folder));
  (void)os::remove_folder(folder);
}

}  // namespace palms::agents::hooks
