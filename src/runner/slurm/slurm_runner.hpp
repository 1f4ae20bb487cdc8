// Runs a command as a Slurm batch job. The node shares only files with this machine, so a copy of
// this program supervises the command there, and writes its output and its outcome.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "protocol/launch.hpp"
#include "runner/runner.hpp"
#include "runner/slurm/job.hpp"

namespace palms::runner {

class SlurmRunner final : public Runner {
 public:
  SlurmRunner(os::Loop& loop, const protocol::Launch& launch);

  Result<> start(const task::Contract& contract, const Streams& streams,
                 Handlers handlers) override;
  // The job's end says by itself whether it came before a stop.
  void collect() override {}
  void stop(StopManner /*manner*/) override { job_->cancel(); }
  // Leftovers are dealt with on the node, and none is kept.
  void clean_up() override { on_gone_(); }
  void stop_leftovers() override {}
  bool keeps_processes() const override { return false; }
  void end_kept_processes(StopManner /*manner*/) override {}
  // It is never asked for, since ready.command is refused.
  std::unique_ptr<Helper> run_helper(const task::Contract& /*contract*/,
                                     const std::string& /*script*/, Millis /*limit*/,
                                     Helper::OnDone /*on_done*/) override {
    return nullptr;
  }
  std::vector<os::Process> processes() const override { return {}; }
  Report report() const override { return job_ ? job_->report() : Report(); }

 private:
  os::Loop& loop_;
  const protocol::Launch& launch_;
  std::vector<std::string> secrets_;
  os::ProcessTree tree_;
  std::function<void()> on_gone_;
  std::unique_ptr<slurm::Job> job_;
};

}  // namespace palms::runner
