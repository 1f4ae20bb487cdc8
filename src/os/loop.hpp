// The event loop and its plain sources. All callbacks run on the loop's thread, and an object may
// be destroyed from inside its own callback. The Loop must outlive everything made from it.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/time.hpp"

struct uv_loop_s;  // NOLINT(readability-identifier-naming): libuv's name

namespace palms::os {

class Loop {
 public:
  // Time since some fixed point. A test gives a clock that it moves by hand.
  using Clock = std::function<Millis()>;

  Loop();
  explicit Loop(Clock clock);
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop();

  // Handles events until `done` says so. It is asked first, and after each batch of events.
  void run_until(const std::function<bool()>& done);

  // The clock of its timers, by default awake_now().
  Millis now() const { return clock_(); }
  // After the clock has jumped: timers that are due now fire on the next turn.
  void recheck_timers();

  // For use inside os/.
  uv_loop_s* native() const { return loop_.get(); }
  std::span<char> read_buffer();

 private:
  Clock clock_;
  std::unique_ptr<uv_loop_s> loop_;
  std::unique_ptr<char[]> read_buffer_;
};

// Counts time that the machine is awake.
class Timer {
 public:
  explicit Timer(Loop& loop);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  // Fires once, in place of whatever was set before.
  void start(Millis delay, std::function<void()> on_fire);
  void stop();
  bool active() const;

 private:
  friend class Loop;
  struct Handle;
  Handle* handle_;  // freed by the loop once closed
};

// Lets another thread or a signal handler run a callback on the loop. Wakes may be merged.
class Waker {
 public:
  Waker(Loop& loop, std::function<void()> on_wake);
  Waker(const Waker&) = delete;
  Waker& operator=(const Waker&) = delete;
  ~Waker();

  void wake();

 private:
  struct Handle;
  Handle* handle_;  // freed by the loop once closed
};

}  // namespace palms::os
