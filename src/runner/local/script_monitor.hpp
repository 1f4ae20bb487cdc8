// Prepares one start of a shell with a script, and hears what the script's probes report.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "os/process_tree.hpp"
#include "os/stream.hpp"
#include "protocol/launch.hpp"
#include "shell/instrument.hpp"
#include "task/step_judge.hpp"

namespace palms::runner {

class ScriptMonitor {
 public:
  // Gets what goes into a closing tail, and then nothing to mark its end.
  using OnCopy = std::function<void(std::string_view)>;

  ScriptMonitor(os::Loop& loop, const protocol::Launch& launch, OnCopy on_copy);
  ScriptMonitor(const ScriptMonitor&) = delete;
  ScriptMonitor& operator=(const ScriptMonitor&) = delete;
  ~ScriptMonitor() { remove_pipes(); }

  // Changes `program` where it is a shell with a script. Keep the result until it has started.
  Result<os::File> prepare(const task::Contract& contract, os::Program& program);

  // Once the shell has ended. Without `shell_code`, something else than the script ended it.
  task::StepVerdict conclude(std::optional<std::int64_t> shell_code,
                             const std::vector<std::string>& secrets);

  // What the probes have written, which is no write of the script's own.
  std::uint64_t reported_bytes() {
    if (reports_) reports_->drain();
    return reported_bytes_;
  }

 private:
  Result<> watch(shell::Instrumented script, shell::Dialect dialect, const task::Contract& contract,
                 os::Environment& environment);
  Result<os::File> make_pipe(std::string_view name);
  void remove_pipes();
  void on_reports(std::string_view bytes);

  os::Loop& loop_;
  std::string folder_;
  bool wrapped_;
  OnCopy on_copy_;
  std::vector<std::string> pipes_;
  std::optional<task::StepJudge> judge_;
  std::optional<os::Stream> reports_;
  std::optional<os::Stream> copies_;
  os::File receipts_;
  std::string open_report_;
  std::uint64_t reported_bytes_ = 0;
  std::string unjudged_;  // why the steps are not followed
};

}  // namespace palms::runner
