// Makes a run's folder and starts its keeper, which then waits to be told what to run.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "client/wait/link.hpp"
#include "protocol/launch.hpp"

namespace palms::client {

class WaitingKeeper {
 public:
  // A standalone keeper gets no socket, and does without its folder where that cannot be made.
  static Result<std::unique_ptr<WaitingKeeper>> start(os::Loop& loop,
                                                      const protocol::Launch& launch,
                                                      bool standalone);

  // Unless it was launched, the keeper leaves and the folder is removed.
  ~WaitingKeeper();

  Result<std::unique_ptr<Link>> launch(const protocol::Launch& launch, store::RunRow row);

 private:
  WaitingKeeper(os::Loop& loop, store::RunFolder folder)
      : loop_(loop), folder_(std::move(folder)) {}

  os::Loop& loop_;
  store::RunFolder folder_;
  std::unique_ptr<protocol::Channel> channel_;
  os::File caller_pipe_;
  os::File lock_;  // of a run for another machine, whose gateway takes the keeper's place
  bool launched_ = false;
};

}  // namespace palms::client
