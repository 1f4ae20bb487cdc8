#include "runner/slurm/job_end.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace palms::runner::slurm {
namespace {

using namespace std::chrono_literals;
using task::JobEnd;
using task::Status;

// By default, NFS may hide a new file for a minute.
constexpr Millis longest_file_delay = 70s;
// The controller forgets a job only some time after its end.
constexpr Millis file_delay_when_forgotten = 15s;
// For last words, where no outcome that could change the status is expected.
constexpr Millis short_file_delay = 2s;
// Two of the controller's turns.
constexpr Millis longest_wait_for_state = 150s;

JobEnd ended_by_slurm(Status status, std::string cause) {
  return {.status = status, .by = "Slurm", .cause = std::move(cause)};
}

JobEnd out_of_memory() {
  return ended_by_slurm(Status::OutOfMemory, "its Slurm job used more memory than it was given");
}

JobEnd own_end(const JobOutcome& outcome) {
  if (const auto& stop = outcome.record.stop)
    return {.status = stop->status, .by = stop->by, .cause = stop->reason};
  if (!outcome.exit) return {.status = Status::StartError, .cause = outcome.start_error};
  return {};
}

bool never_ran(const JobEvidence& evidence) {
  return !evidence.start && evidence.state && evidence.state->state == "FAILED" &&
         (evidence.state->reason == "JobLaunchFailure" || !trim(evidence.slurm_output).empty());
}

// How long an outcome file may still turn up.
Millis file_delay(const JobEvidence& evidence) {
  if (!evidence.state)
    return evidence.cancel_delivered ? short_file_delay : file_delay_when_forgotten;
  const auto& job = *evidence.state;
  if (job.state == "CANCELLED" && !evidence.start) return 0s;
  const bool exited = job.state == "COMPLETED" ||
                      (job.state == "FAILED" && job.wait_status % 128 == 0 && !never_ran(evidence));
  return exited ? longest_file_delay : short_file_delay;
}

JobEnd failed_launch(const JobEvidence& evidence) {
  const auto said = one_line(trim(evidence.slurm_output), 400);
  return {.status = Status::StartError,
          .cause = said.empty() ? "Slurm could not launch its job (JobLaunchFailure); check that "
                                  "the node can write to its folder"
                                : "its Slurm job failed on the node: " + said};
}

JobEnd explain(const JobEvidence& evidence, bool was_interrupted) {
  const auto notice = state_in_notice(evidence.slurm_output);
  const std::string_view state = evidence.state ? evidence.state->state : notice;
  if (state == "OUT_OF_MEMORY" || notice == "OUT_OF_MEMORY") return out_of_memory();
  if (state == "TIMEOUT")
    return ended_by_slurm(Status::Timeout, "its Slurm job reached its time limit");
  if (state == "DEADLINE")
    return ended_by_slurm(Status::Timeout, "its Slurm job could not meet its --deadline");
  if (state == "PREEMPTED") return ended_by_slurm(Status::Signaled, "its Slurm job was preempted");
  if (state == "NODE_FAIL")
    return ended_by_slurm(Status::Lost, "the node of its Slurm job failed (NODE_FAIL)");
  if (state == "BOOT_FAIL")
    return ended_by_slurm(Status::StartError, "the node of its Slurm job did not boot (BOOT_FAIL)");
  if (state == "CANCELLED" || (!evidence.state && evidence.cancel_delivered)) {
    const auto by = evidence.state ? evidence.state->cancelled_by : "";
    return {.status = Status::Terminated,
            .by = by.empty() ? "scancel" : by,
            .cause = by.empty() ? "its Slurm job was cancelled from outside, and only Slurm's "
                                  "accounting could say by whom"
                                : "its Slurm job was cancelled from outside",
            .follows_stop = evidence.cancel_tried};
  }
  if (never_ran(evidence)) return failed_launch(evidence);
  if (was_interrupted)
    return ended_by_slurm(Status::Signaled, "its Slurm job was sent a signal to end");
  if (!evidence.state && !evidence.has_id && !evidence.start) {
    return ended_by_slurm(Status::StartError,
                          "sbatch gave no job id, and Slurm does not have the job");
  }
  return ended_by_slurm(Status::Lost,
                        evidence.state
                            ? fmt::format("its Slurm job ended as {}, and left no outcome", state)
                            : "Slurm no longer knows its job, which left no outcome");
}

std::optional<JobEnd> decide(const JobEvidence& evidence, const JobOutcome* outcome) {
  if (outcome != nullptr && !outcome->interrupted) {
    if (!outcome->memory_was_short) return own_end(*outcome);
    if ((evidence.state && evidence.state->state == "OUT_OF_MEMORY") ||
        state_in_notice(evidence.slurm_output) == "OUT_OF_MEMORY")
      return out_of_memory();
    if (evidence.final_answers > 0 || evidence.outcome_age >= longest_wait_for_state)
      return own_end(*outcome);
    return std::nullopt;
  }
  if (evidence.final_answers == 0) return std::nullopt;
  // A preempted job may resume, and a request that timed out may still be taken.
  const bool may_return = !evidence.state || evidence.state->state == "PREEMPTED";
  if (may_return && evidence.final_answers < 2) return std::nullopt;
  if (outcome == nullptr && evidence.final_age < file_delay(evidence)) return std::nullopt;
  return explain(evidence, outcome != nullptr);
}

}  // namespace

std::optional<JobEnd> decide_end(const JobEvidence& evidence) {
  const auto* outcome = evidence.outcome && !evidence.is_requeued() ? &*evidence.outcome : nullptr;
  auto end = decide(evidence, outcome);
  if (end && outcome != nullptr) end->exit = outcome->exit;
  return end;
}

}  // namespace palms::runner::slurm
