#include "runner/slurm/slurm_runner.hpp"

#include <utility>

#include "store/secrets.hpp"

namespace palms::runner {

SlurmRunner::SlurmRunner(os::Loop& loop, const protocol::Launch& launch)
    : loop_(loop),
      launch_(launch),
      secrets_(store::secrets_of(launch.contract, launch.secrets)),
      tree_(loop, [] {}) {}

Result<> SlurmRunner::start(const task::Contract& contract, const Streams& /*streams*/,
                            Handlers handlers) {
  job_.reset();
  auto submission = slurm::prepare_submission(launch_, contract, secrets_);
  PALMS_TRY(submission);
  // Before sbatch, so that the job can be found and cancelled whenever this keeper dies.
  submission->job.waiting = "It is being submitted to Slurm.";
  (void)store::store_slurm_job(launch_.home.run(launch_.manifest.run_id), submission->job);
  on_gone_ = handlers.on_gone;
  job_ = std::make_unique<slurm::Job>(loop_, tree_, launch_, secrets_, std::move(*submission),
                                      std::move(handlers));
  return {};
}

}  // namespace palms::runner
