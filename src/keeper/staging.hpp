// A staged run's copy, from the moment that its turn comes to its outcome. For any other run it
// does nothing.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "guard/stage/copy.hpp"
#include "os/loop.hpp"
#include "protocol/launch.hpp"
#include "task/record.hpp"

namespace palms::keeper {

class Staging {
 public:
  // Gets the contract as it is to be run: moved into the copy, with its probes and stop_command.
  using OnEntered = std::function<void(Result<task::Contract>)>;

  Staging(os::Loop& loop, const protocol::Launch& launch, OnEntered on_entered);

  // Makes the copy, in place of an earlier attempt's. The loop runs during a large one, so that a
  // stop is heard. `on_entered` may come from this call.
  void enter();
  bool copying() const { return copier_.has_value(); }
  const std::vector<std::string>& warnings() const { return warnings_; }

  // Once the tree is gone and before `outcome` is written: finds what was changed, and applies it
  // where the contract says so. That blocks. A copy that is not complete is given up.
  void close(task::Record& outcome);

 private:
  void copy_more();

  const protocol::Launch& launch_;
  OnEntered on_entered_;
  std::vector<std::string> warnings_;
  std::optional<guard::Copier> copier_;
  os::Timer pause_;
};

}  // namespace palms::keeper
