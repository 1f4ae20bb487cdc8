// Decides whether and how a job has ended. Its own outcome file decides, and Slurm's state explains
// the rest. Nothing that Slurm says can make a success. No I/O, and no clock.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runner/slurm/job_folder.hpp"
#include "runner/slurm/job_state.hpp"
#include "task/lifecycle.hpp"

namespace palms::runner::slurm {

struct JobEvidence {
  // From the job's folder.
  std::optional<std::int64_t> start;  // the latest
  std::optional<JobOutcome> outcome;  // of that start
  Millis outcome_age{};
  std::string slurm_output;  // since that start

  // From the controller's answers. One that does not come changes none of these.
  std::optional<JobState> state;  // absent before the first, or when it does not know the job
  int final_answers = 0;          // how many in a row had the job as ended, or not at all
  Millis final_age{};             // since the first of those

  bool has_id = true;  // false when sbatch lost its answer, and no job has been found
  bool cancel_tried = false;
  bool cancel_delivered = false;

  // Whether Slurm has put the job back in the queue since `start`.
  bool is_requeued() const { return start && state && state->restarts > *start; }
};

// Nothing while the job may go on, or its files may still arrive.
std::optional<task::JobEnd> decide_end(const JobEvidence& evidence);

}  // namespace palms::runner::slurm
