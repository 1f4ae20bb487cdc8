// A run's latest Slurm job, in its folder: enough to show the job, and to cancel it with no keeper.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace palms::store {

constexpr std::string_view job_folder_prefix = ".palms-job-";
// In a job's folder, with the number of a start after them.
constexpr std::string_view job_start_prefix = "start.";
constexpr std::string_view job_outcome_prefix = "outcome.";

// How to reach the controller that has a job.
struct SlurmCluster {
  std::string name;           // empty for the local one
  std::string programs;       // the folder of sbatch
  std::string config;         // SLURM_CONF
  std::string config_server;  // SLURM_CONF_SERVER
};

struct SlurmJob {
  std::string folder;  // shared with the node. Its name is this job's alone, unlike the id
  SlurmCluster cluster;
  std::string id;       // empty until Slurm has told it
  std::string waiting;  // a sentence on why, while it is queued
  bool over = false;    // it is known to have ended

  // Unless it is over, or has left an outcome.
  bool may_run() const;
};

Result<> store_slurm_job(const std::string& run_folder, const SlurmJob& job);
std::optional<SlurmJob> read_slurm_job(const std::string& run_folder);

}  // namespace palms::store
