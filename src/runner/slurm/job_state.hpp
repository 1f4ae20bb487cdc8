// What Slurm says of a job, read from the text of its commands. No I/O.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace palms::runner::slurm {

struct JobState {
  std::string id;
  std::string state;  // such as "PENDING"
  std::string reason;
  std::int64_t restarts = 0;
  std::int64_t wait_status = 0;  // of the batch script, or Slurm's own error number
  std::string cancelled_by;      // only sacct knows

  // A state that is not known here counts as live.
  bool has_ended() const;
};

// By the name of the job's folder, since an id may have gone to another job.
using JobStates = std::map<std::string, JobState, std::less<>>;

constexpr std::string_view squeue_format =
    "JobID:|,State:|,RestartCnt:|,exit_code:|,Command:|,Reason:|";

// The jobs of PALMS in what squeue prints in that format.
JobStates parse_squeue(std::string_view text);

// From the State column of sacct, such as "CANCELLED by 1000". Only an end is taken.
std::optional<JobState> parse_sacct(std::string_view text);

struct Submitted {
  std::string id;
  std::string cluster;
};

// From `sbatch --parsable`, where a site's wrapper may have printed other lines.
std::optional<Submitted> parse_sbatch(std::string_view text);

// The state that Slurm's last notice in a job's output file stands for. Empty without one.
std::string_view state_in_notice(std::string_view slurm_output);

}  // namespace palms::runner::slurm
