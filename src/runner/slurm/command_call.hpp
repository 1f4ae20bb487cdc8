// Runs one of Slurm's programs on the keeper's loop, so that a slow controller holds nothing up.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "os/helper.hpp"
#include "os/loop.hpp"
#include "os/process_tree.hpp"
#include "os/stream.hpp"

namespace palms::runner::slurm {

class CommandCall {
 public:
  // Gets what output_of() makes of the end, and the start of what went to standard error.
  using OnDone = std::function<void(const Result<std::string>& output, const std::string& errors)>;

  // `on_done` comes once, from the loop, and may destroy this object.
  CommandCall(os::Loop& loop, os::ProcessTree& tree, os::Program command, Millis limit,
              OnDone on_done);
  CommandCall(const CommandCall&) = delete;
  CommandCall& operator=(const CommandCall&) = delete;
  ~CommandCall() { kill(); }

 private:
  Result<> start(os::Loop& loop);
  void kill();
  void conclude(Result<os::HelperResult> result);

  os::ProcessTree& tree_;
  os::Program command_;
  OnDone on_done_;
  os::Timer timer_;
  std::shared_ptr<os::ProcessId> process_;  // null once killed, so that its exit is not heard
  std::optional<os::Stream> output_;
  std::optional<os::Stream> errors_;
  os::HelperResult printed_;
};

}  // namespace palms::runner::slurm
