#include "os/loop.hpp"

#include <algorithm>
#include <utility>

#include "os/system.hpp"
#include "os/uv_handle.hpp"

namespace palms::os {
namespace {

// Pages of it that are never read into cost no memory.
constexpr std::size_t read_buffer_bytes = std::size_t{256} << 10;

}  // namespace

Loop::Loop() : Loop(awake_now) {}

Loop::Loop(Clock clock) : clock_(std::move(clock)), loop_(std::make_unique<uv_loop_t>()) {
  require(uv_loop_init(loop_.get()));
  loop_->data = this;
}

Loop::~Loop() {
  uv_run(loop_.get(), UV_RUN_NOWAIT);  // frees the handles that are closing
  uv_loop_close(loop_.get());
}

void Loop::run_until(const std::function<bool()>& done) {
  // One turn of libuv runs due timers and then blocks, so a timer's effect would go unseen until
  // the next event. Asking again just before it blocks closes that gap.
  struct Check {
    uv_prepare_t uv;
    const std::function<bool()>* done;
  };
  auto* check = new Check{{}, &done};
  uv_prepare_init(loop_.get(), &check->uv);
  check->uv.data = check;
  uv_prepare_start(&check->uv, [](uv_prepare_t* prepare) {
    if ((*static_cast<Check*>(prepare->data)->done)()) uv_stop(prepare->loop);
  });
  while (!done()) uv_run(loop_.get(), UV_RUN_ONCE);
  close_and_free(check);
}

std::span<char> Loop::read_buffer() {
  if (!read_buffer_) read_buffer_ = std::make_unique_for_overwrite<char[]>(read_buffer_bytes);
  return {read_buffer_.get(), read_buffer_bytes};
}

struct Timer::Handle {
  uv_timer_t uv;
  std::function<void()> on_fire;
  Millis due{};

  Millis now() const { return static_cast<const Loop*>(uv.loop->data)->now(); }

  void arm(Millis delay) {
    uv_update_time(uv.loop);
    // The loop's clock rounds down, so one more millisecond keeps a timer from firing early.
    const auto ms = delay > Millis(0) ? delay.count() + 1 : 0;
    uv_timer_start(
        &uv, [](uv_timer_t* timer) { static_cast<Handle*>(timer->data)->ring(); },
        static_cast<std::uint64_t>(ms), 0);
  }

  // Outside Linux the loop's clock runs on while the machine sleeps.
  void ring() {
    if (const auto left = due - now(); left > Millis(0)) return arm(left);
    std::exchange(on_fire, nullptr)();
  }
};

void Loop::recheck_timers() {
  const uv_walk_cb recheck = [](uv_handle_t* handle, void* /*unused*/) {
    if (handle->type == UV_TIMER && uv_is_active(handle) != 0)
      static_cast<Timer::Handle*>(handle->data)->arm(Millis(0));
  };
  uv_walk(loop_.get(), recheck, nullptr);
}

Timer::Timer(Loop& loop) : handle_(new Handle{}) {
  uv_timer_init(loop.native(), &handle_->uv);
  handle_->uv.data = handle_;
}

Timer::~Timer() {
  close_and_free(handle_);
}

void Timer::start(Millis delay, std::function<void()> on_fire) {
  handle_->on_fire = std::move(on_fire);
  handle_->due = handle_->now() + delay;
  handle_->arm(delay);
}

void Timer::stop() {
  uv_timer_stop(&handle_->uv);
}

bool Timer::active() const {
  return uv_is_active(reinterpret_cast<const uv_handle_t*>(&handle_->uv)) != 0;
}

struct Waker::Handle {
  uv_async_t uv;
  std::function<void()> on_wake;
};

Waker::Waker(Loop& loop, std::function<void()> on_wake)
    : handle_(new Handle{{}, std::move(on_wake)}) {
  require(uv_async_init(loop.native(), &handle_->uv,
                        [](uv_async_t* async) { static_cast<Handle*>(async->data)->on_wake(); }));
  handle_->uv.data = handle_;
}

Waker::~Waker() {
  close_and_free(handle_);
}

void Waker::wake() {
  uv_async_send(&handle_->uv);
}

}  // namespace palms::os
