// One Slurm job, from sbatch to its end. It gathers the evidence that decide_end() judges.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runner/runner.hpp"
#include "runner/slurm/job_files.hpp"
#include "runner/slurm/queue_watch.hpp"
#include "runner/slurm/submission.hpp"

namespace palms::runner::slurm {

class Job {
 public:
  // Runs sbatch. The handlers come from the loop, and `on_job_end` is the last.
  Job(os::Loop& loop, os::ProcessTree& tree, const protocol::Launch& launch,
      const std::vector<std::string>& secrets, Submission submission, Runner::Handlers handlers);

  // It goes on trying until the job has ended.
  void cancel();
  Report report() const;

 private:
  void on_submitted(const Result<std::string>& output, const std::string& errors);
  void look();
  void on_start();
  void on_answer(const Result<std::optional<JobState>>& answer);
  void send_cancel();
  void give_up_on_stop(const std::string& why);
  bool ask_accounting();
  void stop_clock();
  void tell_change();
  void end(task::JobEnd how);
  std::string waiting() const;
  std::string remark() const;

  os::Loop& loop_;
  os::ProcessTree& tree_;
  const protocol::Launch& launch_;
  const std::vector<std::string>& secrets_;
  Runner::Handlers handlers_;
  store::SlurmJob job_;
  std::vector<std::string> warnings_;
  Millis submitted_;

  std::unique_ptr<CommandCall> call_;  // sbatch, scancel or sacct
  std::optional<QueueWatch> queue_;    // from sbatch's end to the job's
  JobFiles files_;
  os::Timer timer_;
  Millis last_news_;
  JobEvidence evidence_;
  Millis first_final_answer_{};
  std::string controller_error_;
  bool accounting_asked_ = false;

  bool cancelling_ = false;
  os::Timer stop_timer_;
  std::string stop_trouble_;

  std::optional<WallTime> started_at_;
  std::optional<Millis> running_since_;
  Millis running_time_{};  // of the starts that are over
};

}  // namespace palms::runner::slurm
