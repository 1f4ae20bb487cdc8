// Learns one job's state from the controller. All runs of a state folder share each answer: whoever
// finds the stored one too old takes a lock, asks for all of the user's jobs, and stores that.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "runner/slurm/command_call.hpp"
#include "runner/slurm/job_state.hpp"
#include "store/home.hpp"
#include "store/slurm_job.hpp"

namespace palms::runner::slurm {

// How old an answer may get, for a job that has waited this long.
Millis answer_lifetime(Millis waited);

class QueueWatch {
 public:
  // A job that the controller does not know has no state. An error is no news of the job.
  using OnAnswer = std::function<void(const Result<std::optional<JobState>>&)>;

  // Call it after the submission. `on_answer` must not destroy this.
  QueueWatch(os::Loop& loop, os::ProcessTree& tree, const store::Home& home,
             const store::SlurmJob& job, OnAnswer on_answer);

  // Takes up a new answer, or asks for one if that is due.
  void look();
  // Only what is asked from now on counts, and the back-off begins again.
  void hurry();

 private:
  struct Answer {
    std::string id;
    WallTime asked;
    WallTime answered;
    std::string error;
    std::optional<JobState> state;
  };

  void read_stored();
  void take(Answer answer);
  bool is_due() const;
  void ask(os::File lock);

  os::Loop& loop_;
  os::ProcessTree& tree_;
  store::SlurmCluster cluster_;
  std::string job_name_;
  std::string path_;
  OnAnswer on_answer_;
  WallTime since_;
  Millis began_;
  Answer latest_;
  os::File lock_;
  std::unique_ptr<CommandCall> call_;
};

}  // namespace palms::runner::slurm
