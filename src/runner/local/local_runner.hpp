// Runs a command on this machine, as a child of the keeper.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "os/loop.hpp"
#include "os/process_tree.hpp"
#include "protocol/launch.hpp"
#include "runner/local/script_monitor.hpp"
#include "runner/local/tree_killer.hpp"
#include "runner/runner.hpp"

namespace palms::runner {

class LocalRunner final : public Runner {
 public:
  LocalRunner(os::Loop& loop, const protocol::Launch& launch);

  Result<> start(const task::Contract& contract, const Streams& streams,
                 Handlers handlers) override;
  void collect() override { tree_.collect(); }
  void stop(StopManner manner) override;
  void clean_up() override;
  void stop_leftovers() override { command_->killer->stop_draining(); }
  void end_kept_processes(StopManner manner) override { command_->killer->end_kept(manner); }
  bool keeps_processes() const override { return !kept_.empty(); }
  std::unique_ptr<Helper> run_helper(const task::Contract& contract, const std::string& script,
                                     Millis limit, Helper::OnDone on_done) override;
  std::vector<os::Process> processes() const override { return tree_.members(); }
  std::optional<std::int64_t> bytes_written(std::uint64_t output_bytes) const override {
    return tree_.bytes_written(output_bytes + (command_ ? command_->script->reported_bytes() : 0));
  }
  std::vector<os::Process> own_processes() const override {
    return command_->killer->own_processes();
  }
  std::vector<task::ProcessState> process_states() const override;
  Report report() const override;

 private:
  // All that belongs to one start.
  struct Command {
    task::Contract contract;
    std::optional<TreeKiller> killer;
    std::optional<ScriptMonitor> script;
    task::StepVerdict steps;
    std::optional<std::int64_t> shell_exit_code;
    bool stopped = false;
    std::function<void()> end_input;
    std::unique_ptr<Helper> stop_command;
    std::vector<std::string> warnings;
    std::optional<std::uint64_t> memory_kills_at_start;
    bool out_of_memory = false;
  };

  void stop_tree();
  void store_kept(const std::vector<os::Process>& kept);

  task::Exit judge_exit(const os::Exit& exit);

  os::Loop& loop_;
  const protocol::Launch& launch_;
  std::vector<std::string> secrets_;
  os::ProcessTree tree_;
  os::Timer soon_after_start_;
  std::unique_ptr<Command> command_;
  std::vector<os::ProcessId> kept_;
};

}  // namespace palms::runner
