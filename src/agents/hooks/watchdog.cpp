#include "agents/hooks/watchdog.hpp"

#include <cstdlib>

namespace palms::agents::hooks {

Watchdog::Watchdog(Millis limit)
    : deadline_(std::chrono::steady_clock::now() + limit), thread_([this] { watch(); }) {}

void Watchdog::extend(Millis more) {
  const std::scoped_lock lock(mutex_);
  deadline_ += more;
}

void Watchdog::call_off() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    armed_ = false;
  }
  called_off_.notify_one();
  thread_.join();
}

void Watchdog::watch() {
  std::unique_lock lock(mutex_);
  while (armed_) {
    const auto deadline = deadline_;
    if (std::chrono::steady_clock::now() >= deadline) std::_Exit(0);
    called_off_.wait_until(lock, deadline);
  }
}

}  // namespace palms::agents::hooks
