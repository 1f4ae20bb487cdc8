#include "guard/daemon/run_end.hpp"

#include <utility>

namespace palms::guard::daemon {
namespace {

// The caller of a shorter run reports its end, which spares the keeper a connection.
constexpr Millis shortest_connected_run{4};

}  // namespace

RunEnd::RunEnd(os::Loop& loop, store::Run run, std::function<void()> on_end)
    : on_end_(std::move(on_end)), timer_(loop) {
  timer_.start(shortest_connected_run, [this, &loop, watched = std::move(run)] {
    link_.emplace(loop, watched).on_change = [this] { check(); };
    check();
  });
}

// By way of the timer, since a link must outlive its own callback.
void RunEnd::check() {
  if (link_->over()) timer_.start(Millis(0), on_end_);
}

}  // namespace palms::guard::daemon
