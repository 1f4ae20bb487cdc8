#include "runner/slurm/lost_job.hpp"

#include "runner/slurm/commands.hpp"
#include "runner/slurm/job_folder.hpp"
#include "runner/slurm/job_state.hpp"

namespace palms::runner::slurm {
namespace {

Result<std::string> run_to_end(const os::Program& command) {
  return output_of(command, os::run_helper(command.arguments, command.environment, command.folder,
                                           {.timeout = longest_command}));
}

Result<std::string> cancel_if_live(const store::SlurmJob& job) {
  const auto listed = run_to_end(squeue_command(job.cluster));
  PALMS_TRY(listed);
  const auto jobs = parse_squeue(*listed);
  const auto found = jobs.find(JobFolder(job.folder).name());
  if (found == jobs.end() || found->second.has_ended()) return "";
  PALMS_TRY(run_to_end(scancel_command(job.cluster, found->second.id)));
  return found->second.id;
}

}  // namespace

Result<std::string> cancel_lost_job(const std::string& run_folder) {
  auto job = store::read_slurm_job(run_folder);
  if (!job || job->over) return "";
  auto id = cancel_if_live(*job);
  if (!id) {
    return fail(
        Errc::Internal,
        "the stop could not be delivered, so its Slurm job may still run: " + id.error().message);
  }
  // An sbatch that has outlived the keeper may yet submit the job, which cannot start without this.
  JobFolder(job->folder).remove();
  job->over = true;
  (void)store::store_slurm_job(run_folder, *job);
  return id;
}

}  // namespace palms::runner::slurm
