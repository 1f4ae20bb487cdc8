// Makes a run's folder and starts its keeper, which then waits to be told what to run.
#pragma once

#include <memory>

#include "client/link.hpp"
#include "store/launch.hpp"

namespace palms::client {

class WaitingKeeper {
 public:
  // A standalone keeper gets no socket, and does without its folder where that cannot be made.
  static Result<std::unique_ptr<WaitingKeeper>> start(const store::Launch& launch, bool standalone);

  // Unless it was launched, the keeper leaves and the folder is removed.
  ~WaitingKeeper();

  std::unique_ptr<Link> launch(os::Loop& loop, const store::Launch& launch, store::RunRow row);

 private:
  explicit WaitingKeeper(store::RunFolder folder) : folder_(std::move(folder)) {}

  store::RunFolder folder_;
  os::File from_keeper_;
  os::File to_keeper_;
  os::File lifeline_;
  bool launched_ = false;
};

}  // namespace palms::client
