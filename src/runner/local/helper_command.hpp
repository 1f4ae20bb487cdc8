// A script of the contract that runs beside the command: its stop_command or its ready.command.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "os/loop.hpp"
#include "os/process_tree.hpp"
#include "os/stream.hpp"
#include "runner/runner.hpp"

namespace palms::runner {

class HelperCommand final : public Helper {
 public:
  // `on_done` comes from the loop, and may destroy this object.
  HelperCommand(os::Loop& loop, os::ProcessTree& tree, os::Program program, Millis limit,
                OnDone on_done);
  ~HelperCommand() override { kill(); }

 private:
  Result<> start(os::Loop& loop, os::Program program);
  void kill();
  void conclude(std::string trouble);

  os::ProcessTree& tree_;
  OnDone on_done_;
  os::Timer timer_;
  std::shared_ptr<os::ProcessId> process_;  // null once killed, so that its exit is not heard
  std::optional<os::Stream> output_;
  std::string printed_;
};

}  // namespace palms::runner
