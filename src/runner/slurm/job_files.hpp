// Follows a job's folder for its keeper: the starts, their output and their outcomes.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "os/loop.hpp"
#include "runner/slurm/job_end.hpp"
#include "runner/slurm/spool.hpp"

namespace palms::runner::slurm {

class JobFiles {
 public:
  struct Handlers {
    std::function<void()> on_start;  // before any of its output
    std::function<void(std::string_view)> on_output;
  };

  JobFiles(os::Loop& loop, JobFolder folder, Handlers handlers);

  // Brings the folder's part of `evidence` up to date. An outcome counts once all the output before
  // it has been passed on. Returns whether there was news, so that more may follow at once.
  bool look(JobEvidence& evidence);
  std::uint64_t dropped_bytes() const;

 private:
  bool pass_output();

  os::Loop& loop_;
  JobFolder folder_;
  Handlers handlers_;
  std::optional<SpoolReader> reader_;
  std::optional<Millis> outcome_seen_;
  std::uint64_t dropped_bytes_ = 0;  // besides the reader's
};

}  // namespace palms::runner::slurm
