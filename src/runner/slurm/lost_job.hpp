// Cancels the Slurm job of a run whose keeper has died.
#pragma once

#include <string>

#include "base/result.hpp"

namespace palms::runner::slurm {

// Returns the job's id, or nothing where there was no job left to cancel. It blocks.
Result<std::string> cancel_lost_job(const std::string& run_folder);

}  // namespace palms::runner::slurm
