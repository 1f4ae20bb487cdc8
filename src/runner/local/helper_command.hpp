// A script of the contract that runs beside the command: its stop_command or its ready.command.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "os/process_tree.hpp"
#include "os/stream.hpp"
#include "protocol/launch.hpp"

namespace palms::keeper {

class HelperCommand {
 public:
  // `trouble` is empty when the script exited 0. It holds unmasked output.
  using OnDone = std::function<void(const std::string& trouble)>;

  HelperCommand(os::Loop& loop, os::ProcessTree& tree, const protocol::Launch& launch)
      : loop_(loop), tree_(tree), launch_(launch), limit_(loop) {}

  // In the command's folder and environment. It is killed at the limit. `on_done` comes once.
  void run(const std::string& script, Millis limit, OnDone on_done);
  // Kills it, and `on_done` does not come.
  void abandon();

 private:
  void conclude(std::string trouble);

  os::Loop& loop_;
  os::ProcessTree& tree_;
  const protocol::Launch& launch_;
  os::Timer limit_;
  std::optional<os::ProcessId> process_;
  std::optional<os::Stream> output_;
  std::string printed_;
  OnDone on_done_;
  unsigned round_ = 0;  // tells a killed script's exit from that of the next one
};

}  // namespace palms::keeper
