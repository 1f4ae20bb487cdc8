// A staged run's copy, from the moment that its turn comes to its outcome. For any other run it
// does nothing.
#pragma once

#include <functional>
#include <optional>

#include "base/result.hpp"
#include "guard/stage/copy.hpp"
#include "os/loop.hpp"
#include "protocol/launch.hpp"
#include "task/record.hpp"

namespace palms::keeper {

class Staging {
 public:
  Staging(os::Loop& loop, protocol::Launch& launch,
          std::function<void(const Result<>&)> on_entered);

  // Makes the copy, and moves the contract into it, with its probes and its stop_command. The loop
  // runs during a large copy, so that a stop is heard. `on_entered` may come from this call.
  void enter();
  bool copying() const { return copier_.has_value(); }

  // Once the tree is gone and before `outcome` is written: finds what was changed, and applies it
  // where the contract says so. That blocks. A copy that is not complete is given up.
  void close(task::Record& outcome);

 private:
  void copy_more();

  protocol::Launch& launch_;
  std::function<void(const Result<>&)> on_entered_;
  std::optional<guard::Copier> copier_;
  os::Timer pause_;
};

}  // namespace palms::keeper
