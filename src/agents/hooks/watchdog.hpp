// Ends the process with exit code 0 when a hook takes too long, whatever it is blocked on.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/time.hpp"

namespace palms::agents::hooks {

class Watchdog {
 public:
  explicit Watchdog(Millis limit);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() { call_off(); }

  // For a wait that is the hook's job, and no fault.
  void extend(Millis more);
  void call_off();

 private:
  void watch();

  std::mutex mutex_;
  std::condition_variable called_off_;
  std::chrono::steady_clock::time_point deadline_;
  bool armed_ = true;
  std::thread thread_;
};

}  // namespace palms::agents::hooks
