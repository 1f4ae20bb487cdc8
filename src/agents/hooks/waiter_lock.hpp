// Lets one process at a time wait to wake a caller's agent: a folder with a lock, and
// an address at which any hook can say that the agent is active again.
#pragma once

#include <string>

#include "base/result.hpp"
#include "os/file.hpp"
#include "store/home.hpp"

namespace palms::agents::hooks {

struct WaiterLock {
  // Errc::Exists when another waiter has it, or has woken the agent and that is not yet active.
  static Result<WaiterLock> take(const store::Home& home, const std::string& caller);

  // Keeps later waiters away until the next dismissal.
  Result<> mark_woken() const;
  void unmark_woken() const;
  void leave();

  std::string folder;
  os::File lock;
  os::File endpoint;
};

// One failed system call when the caller has no waiter.
void dismiss_waiter(const store::Home& home, const std::string& caller);

}  // namespace palms::agents::hooks
