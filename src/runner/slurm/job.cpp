#include "runner/slurm/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/text.hpp"
#include "output/masker.hpp"
#include "runner/slurm/commands.hpp"

namespace palms::runner::slurm {
namespace {

// sbatch itself tries again for two minutes when the controller is busy.
constexpr Millis longest_submission{180000};
constexpr Millis longest_accounting{10000};
// After this, whoever asked for a stop hears that it is held up.
constexpr Millis longest_stop_delivery{20000};
constexpr Millis longest_ending{60000};
constexpr Millis shortest_file_pause{10};
constexpr Millis longest_file_pause{2000};

}  // namespace

Job::Job(os::Loop& loop, os::ProcessTree& tree, const protocol::Launch& launch,
         const std::vector<std::string>& secrets, Submission submission, Runner::Handlers handlers)
    : loop_(loop),
      tree_(tree),
      launch_(launch),
      secrets_(secrets),
      handlers_(std::move(handlers)),
      job_(std::move(submission.job)),
      warnings_(std::move(submission.warnings)),
      submitted_(loop.now()),
      call_(std::make_unique<CommandCall>(loop, tree, std::move(submission.sbatch),
                                          longest_submission,
                                          std::bind_front(&Job::on_submitted, this))),
      files_(loop, JobFolder(job_.folder), {[this] { on_start(); }, handlers_.on_job_output}),
      timer_(loop),
      last_news_(loop.now()),
      stop_timer_(loop) {}

void Job::on_submitted(const Result<std::string>& output, const std::string& errors) {
  call_.reset();
  // A request that timed out may have been taken, and then the job is found by its folder's name.
  if (!output && output.error().message.find("timed out") == std::string::npos)
    return end({.status = task::Status::StartError, .cause = output.error().message});
  if (const auto submitted = output ? parse_sbatch(*output) : std::nullopt) {
    job_.id = submitted->id;
    job_.cluster.name = submitted->cluster;
  }
  const auto said = output ? std::string(trim(errors)) : output.error().message;
  if (!said.empty()) warnings_.push_back(one_line(output::mask(said, secrets_), 400));
  queue_.emplace(loop_, tree_, launch_.home, job_, std::bind_front(&Job::on_answer, this));
  last_news_ = loop_.now();
  tell_change();
  timer_.start(shortest_file_pause, [this] { look(); });
}

// No event tells of a write on another machine.
void Job::look() {
  queue_->look();
  const bool had_outcome = evidence_.outcome.has_value();
  const bool news = files_.look(evidence_);
  if (news) last_news_ = loop_.now();
  if (evidence_.outcome && !had_outcome) stop_clock();
  evidence_.has_id = !job_.id.empty() || evidence_.start;
  evidence_.final_age = loop_.now() - first_final_answer_;
  if (waiting() != job_.waiting) tell_change();
  if (auto how = news ? std::nullopt : decide_end(evidence_)) {
    if (!how->status || !ask_accounting()) return end(std::move(*how));
  }
  const auto pause =
      std::clamp((loop_.now() - last_news_) / 10, shortest_file_pause, longest_file_pause);
  timer_.start(pause, [this] { look(); });
}

void Job::on_start() {
  stop_clock();
  if (started_at_) handlers_.on_job_requeued();
  if (!started_at_) started_at_ = os::wall_now();
  running_since_ = loop_.now();
  job_.waiting.clear();
  (void)store::store_slurm_job(launch_.home.run(launch_.manifest.run_id), job_);
  handlers_.on_job_started();
}

// The node's own figure is free of the delay with which its files arrive.
void Job::stop_clock() {
  const auto since = std::exchange(running_since_, std::nullopt);
  if (!since) return;
  running_time_ += evidence_.outcome ? evidence_.outcome->record.duration : loop_.now() - *since;
}

void Job::on_answer(const Result<std::optional<JobState>>& answer) {
  controller_error_ = answer ? "" : answer.error().message;
  if (!answer) return give_up_on_stop(controller_error_);
  const auto& state = *answer;
  const bool is_final = !state || state->has_ended();
  evidence_.final_answers = is_final ? evidence_.final_answers + 1 : 0;
  if (evidence_.final_answers == 1) first_final_answer_ = last_news_ = loop_.now();
  // An end stays known after the controller has forgotten the job.
  if (!is_final || !evidence_.state || !evidence_.state->has_ended() ||
      (state && state->state != evidence_.state->state))
    evidence_.state = state;
  if (state && std::exchange(job_.id, state->id) != state->id) tell_change();
  if (evidence_.is_requeued() && running_since_) stop_clock();
  if (is_final) stop_timer_.stop();
  if (cancelling_ && !is_final && !evidence_.cancel_delivered && !call_) send_cancel();
}

// The id is cancelled only once a fresh answer has shown that it is still this job's.
void Job::cancel() {
  if (job_.over) return;
  cancelling_ = true;
  stop_timer_.start(longest_stop_delivery, [this] {
    give_up_on_stop(queue_ ? "the controller does not answer" : "sbatch has not returned");
  });
  if (!queue_) return;
  queue_->hurry();
  last_news_ = loop_.now();
  timer_.start(shortest_file_pause, [this] { look(); });
}

void Job::send_cancel() {
  evidence_.cancel_tried = true;
  const auto on_done = [this](const Result<std::string>& output, const std::string& /*errors*/) {
    call_.reset();
    if (!output) return give_up_on_stop(output.error().message);
    evidence_.cancel_delivered = true;
    stop_trouble_.clear();
    stop_timer_.start(longest_ending, [this] { give_up_on_stop("it is still completing"); });
    queue_->hurry();
  };
  call_ = std::make_unique<CommandCall>(loop_, tree_, scancel_command(job_.cluster, job_.id),
                                        longest_command, on_done);
}

// Only the wait for it is given up.
void Job::give_up_on_stop(const std::string& why) {
  if (!cancelling_) return;
  stop_timer_.stop();
  stop_trouble_ = evidence_.cancel_delivered
                      ? "Slurm has the stop, but its job has not been seen to end: "
                      : "the stop has not been delivered to Slurm, so its job may still run, and "
                        "PALMS keeps trying: ";
  stop_trouble_ += why;
  handlers_.on_stuck();
}

// Once, for what the controller does not say. Returns whether its answer is awaited.
bool Job::ask_accounting() {
  if (accounting_asked_) return call_ != nullptr;
  const bool is_unexplained = !evidence_.state || evidence_.state->state == "CANCELLED";
  if (evidence_.final_answers == 0 || !is_unexplained || evidence_.cancel_tried || job_.id.empty())
    return false;
  accounting_asked_ = true;
  const auto on_name = [this](const Result<std::string>& name, const std::string& /*errors*/) {
    call_.reset();
    if (name && evidence_.state) evidence_.state->cancelled_by = one_line(trim(*name), 80);
  };
  const auto on_state = [this, on_name](const Result<std::string>& output,
                                        const std::string& /*errors*/) {
    call_.reset();
    const auto state = output ? parse_sacct(*output) : std::nullopt;
    if (!state) return;
    if (!evidence_.state) evidence_.state = state;
    if (state->cancelled_by.empty()) return;
    evidence_.state->cancelled_by = "uid " + state->cancelled_by;
    call_ = std::make_unique<CommandCall>(loop_, tree_, user_name_command(state->cancelled_by),
                                          longest_accounting, on_name);
  };
  call_ = std::make_unique<CommandCall>(
      loop_, tree_, sacct_command(job_.cluster, job_.id, loop_.now() - submitted_),
      longest_accounting, on_state);
  return true;
}

void Job::tell_change() {
  job_.waiting = waiting();
  (void)store::store_slurm_job(launch_.home.run(launch_.manifest.run_id), job_);
  if (evidence_.is_requeued()) handlers_.on_job_requeued();
  handlers_.on_job_changed();
}

void Job::end(task::JobEnd how) {
  stop_clock();
  stop_timer_.stop();
  stop_trouble_.clear();
  call_.reset();
  queue_.reset();
  if (evidence_.is_requeued()) evidence_.outcome.reset();
  job_.over = true;
  if (how.status && !how.follows_stop && !evidence_.slurm_output.empty())
    handlers_.on_job_output(evidence_.slurm_output);
  JobFolder(job_.folder).remove();
  job_.waiting.clear();
  (void)store::store_slurm_job(launch_.home.run(launch_.manifest.run_id), job_);
  how.cause = output::mask(how.cause, secrets_);
  how.at = os::wall_now();
  handlers_.on_job_end(how);
}

std::string Job::waiting() const {
  if (job_.over || (evidence_.start && !evidence_.is_requeued())) return {};
  if (job_.id.empty()) return "It is being submitted to Slurm.";
  const auto& state = evidence_.state;
  if (!state) return fmt::format("It has been submitted as Slurm job {}.", job_.id);
  const bool has_reason = !state->reason.empty() && state->reason != "None";
  return fmt::format("Slurm job {} {}is {}{}.", job_.id,
                     state->restarts > 0 ? "has been requeued, and " : "", state->state,
                     has_reason ? fmt::format(" ({})", state->reason) : "");
}

std::string Job::remark() const {
  if (!controller_error_.empty())
    return fmt::format("Slurm does not answer: {}.", one_line(controller_error_, 200));
  if (!job_.waiting.empty() || job_.over) return {};
  if (evidence_.outcome || evidence_.final_answers > 0)
    return "Its Slurm job is ending, and PALMS waits to learn how.";
  const auto& state = evidence_.state;
  if (state && state->state == "SUSPENDED") return "Slurm has suspended its job.";
  return {};
}

Report Job::report() const {
  const auto* outcome = job_.over && evidence_.outcome ? &*evidence_.outcome : nullptr;
  auto report = outcome != nullptr ? outcome->report : Report();
  std::ranges::copy(warnings_, std::back_inserter(report.warnings));
  if (const auto dropped = files_.dropped_bytes()) {
    report.warnings.push_back(
        fmt::format("{} of output did not arrive from the node", describe_bytes(dropped)));
  }
  if (const auto requeues = evidence_.start.value_or(0); requeues > 0) {
    report.warnings.push_back(
        fmt::format("Slurm has requeued its job {}, which starts the command afresh",
                    count_of(static_cast<std::uint64_t>(requeues), "time")));
  }
  report.stuck = !stop_trouble_.empty();
  if (report.stuck) report.warnings.push_back(stop_trouble_);
  report.job = {
      .id = job_.id,
      .is_being_submitted = !queue_ && !job_.over,
      .waiting = job_.waiting,
      .remark = remark(),
      .started_at = started_at_,
      .running_time = running_time_ + (running_since_ ? loop_.now() - *running_since_ : Millis(0))};
  if (outcome == nullptr) return report;
  report.job->matches = outcome->matches;
  report.job->processes = outcome->record.processes;
  report.job->program_missing = outcome->record.start_error_code == 127;
  return report;
}

}  // namespace palms::runner::slurm
