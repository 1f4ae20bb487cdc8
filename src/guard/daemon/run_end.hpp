// Hears of a run's end from its keeper, or of the keeper's death.
#pragma once

#include <functional>
#include <optional>

#include "os/loop.hpp"
#include "protocol/link.hpp"

namespace palms::guard::daemon {

class RunEnd {
 public:
  // `on_end` must destroy this object.
  RunEnd(os::Loop& loop, store::Run run, std::function<void()> on_end);

 private:
  void check();

  std::function<void()> on_end_;
  os::Timer timer_;
  std::optional<protocol::Link> link_;
};

}  // namespace palms::guard::daemon
