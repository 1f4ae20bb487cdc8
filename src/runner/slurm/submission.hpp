// Makes a job's folder, and the sbatch command that submits it.
#pragma once

#include <string>
#include <vector>

#include "os/process_tree.hpp"
#include "protocol/launch.hpp"
#include "store/slurm_job.hpp"

namespace palms::runner::slurm {

struct Submission {
  store::SlurmJob job;
  os::Program sbatch;
  std::vector<std::string> warnings;
};

// After an error nothing is left behind. Errc::NotFound means that there is no sbatch.
Result<Submission> prepare_submission(const protocol::Launch& launch,
                                      const task::Contract& contract,
                                      const std::vector<std::string>& secrets);

// The --output that Slurm takes for exactly this path.
std::string output_pattern(const std::string& path);

}  // namespace palms::runner::slurm
