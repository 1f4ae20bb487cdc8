// The command lines of Slurm's programs, aimed at the cluster of one job.
#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"
#include "os/helper.hpp"
#include "os/process_tree.hpp"
#include "store/slurm_job.hpp"

namespace palms::runner::slurm {

// Slurm's programs give up on a controller well before this.
constexpr Millis longest_command{45000};

// All jobs of this user, in squeue_format.
os::Program squeue_command(const store::SlurmCluster& cluster);
os::Program scancel_command(const store::SlurmCluster& cluster, const std::string& id);
// `age` keeps an older job with the same id out of the answer.
os::Program sacct_command(const store::SlurmCluster& cluster, const std::string& id, Millis age);
os::Program user_name_command(const std::string& uid);

// The output of a command that succeeded, or else an error with its own message.
Result<std::string> output_of(const os::Program& command, Result<os::HelperResult> result);

}  // namespace palms::runner::slurm
