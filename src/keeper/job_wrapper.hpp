// The role that PALMS plays on a Slurm node: it supervises the job's command as a keeper would, and
// puts the masked output and the outcome into the job's folder. It needs no keeper and no state.
#pragma once

namespace palms::keeper {

// Returns the job's exit code, which is that of `palms run`.
int run_job_wrapper();

}  // namespace palms::keeper
