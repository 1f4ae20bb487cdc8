#include "keeper/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/text.hpp"
#include "os/signals.hpp"
#include "task/hints.hpp"
#include "task/summary.hpp"
#include "task/verdict.hpp"

namespace palms::keeper {
namespace {

constexpr std::string_view watch_mode_remark =
    "Its tests have finished, and it stays in watch mode: stop it, and give the runner its flag "
    "for one run.";

// Nothing where there is no telling which process holds the others up.
std::string describe_hang(const Attempt& attempt,
                          const std::vector<task::ProcessState>& processes) {
  if (attempt.is_in_watch_mode()) return " " + std::string(watch_mode_remark);
  for (const auto& process : processes) {
    if (!process.test.empty()) return fmt::format(" It was {} in {}.", process.state, process.test);
  }
  const auto holds_up = [](const task::ProcessState& process) {
    return process.state != "waiting for a child";
  };
  if (std::ranges::count_if(processes, holds_up) != 1) return {};
  return fmt::format(" It was {}.", std::ranges::find_if(processes, holds_up)->state);
}

void add_attempt(task::Record& record, const Attempt& attempt, const runner::Report& report) {
  std::ranges::copy(report.warnings, std::back_inserter(record.warnings));
  if (const auto taken = attempt.readiness().port_taken(); !taken.empty())
    record.warnings.push_back(taken);
  if (const auto& job = report.job) {
    record.job_id = job->id;
    record.started_at = job->started_at.value_or(record.started_at);
    record.duration = job->running_time;
  }
  if (!attempt.started_at()) return;
  record.started_at = *attempt.started_at();
  record.duration = attempt.duration();
}

void add_advice(task::Record& record, const RunContext& run, const task::RunHistory& history,
                const runner::Report& report) {
  const auto& contract = run.launch.manifest.contract;
  if (record.status == task::Status::Success && !report.steps.unjudged.empty()) {
    record.warnings.push_back(
        "this status is only the shell's exit code, and a step may have failed: " +
        report.steps.unjudged);
  }
  // The stop_command runs for a stop, and not for a kill that was only expected.
  const bool far_end_untouched = contract.stop_command.empty() || !history.stop;
  if (!record.stop || !far_end_untouched || !run.launch.policy.advises_on_fields) return;
  const auto remote = task::remote_program(contract, report.stopped_names);
  if (!remote.empty() && (!contract.slurm || remote != "srun")) {
    record.warnings.push_back(
        fmt::format("the far end of {} may still run; a stop_command can end remote work", remote));
  }
}

bool missed_input(const RunContext& run, task::Status status) {
  const bool by_itself = status == task::Status::Success || status == task::Status::Failure;
  const auto last_line = status == task::Status::Failure ? run.capture.digest().latest_line() : "";
  return by_itself && run.launch.contract.interactive == task::Interactive::No &&
         run.launch.policy.advises_on_fields &&
         task::missed_input(run.capture.last_open_line(), last_line);
}

void add_job_end(task::Record& record, task::Circumstances& circumstances, const task::JobEnd& end,
                 const runner::JobReport& job) {
  if (end.status == task::Status::StartError) circumstances.cause = end.cause;
  circumstances.job_cause = end.cause;
  if (job.program_missing) record.start_error_code = 127;
  if (!job.matches) return;
  // The keeper's own match has the line's number in the whole log.
  auto& own = circumstances.matches;
  own.success = job.matches->success;
  if (!own.failure || !job.matches->failure || own.failure->line != job.matches->failure->line)
    own.failure = job.matches->failure;
}

}  // namespace

task::Record live_record(const RunContext& run, task::Record outline, const Attempt* attempt,
                         std::string remark) {
  auto record = std::move(outline);
  const bool not_ready = attempt != nullptr && attempt->readiness().awaited();
  if (attempt != nullptr) {
    const auto report = run.runner.report();
    add_attempt(record, *attempt, report);
    if (const auto& job = report.job) {
      if (!job->waiting.empty()) record.status = task::Status::Queued;
      if (remark.empty()) remark = trim(job->waiting + " " + job->remark);
    }
    record.prompt = attempt->prompts().prompt();
    if (remark.empty() && attempt->is_in_watch_mode()) remark = watch_mode_remark;
    if (remark.empty())
      remark = not_ready ? attempt->readiness().remark() : attempt->criteria().remark();
  }
  // Of a server that is not ready, a caller wants the lines that say why.
  run.capture.report(record, not_ready);
  record.summary = task::summarise_live(run.launch.manifest.contract, record, remark);
  return record;
}

task::Record final_record(const RunContext& run, task::Record outline,
                          const task::RunHistory& history, const Attempt* attempt) {
  auto record = std::move(outline);
  const auto report = run.runner.report();
  task::Circumstances circumstances{.killed_leftovers = report.killed_leftovers,
                                    .out_of_memory = report.out_of_memory};
  if (attempt != nullptr) {
    add_attempt(record, *attempt, report);
    circumstances.matches = attempt->criteria().matches();
    circumstances.cause = attempt->readiness().port_taken();
    if (attempt->program_missing()) record.start_error_code = 127;
  }
  if (history.job_end) add_job_end(record, circumstances, *history.job_end, *report.job);
  const auto verdict = task::judge(run.launch.contract, history, circumstances.matches);
  circumstances.unmet = verdict.unmet;
  record.status = verdict.status;
  record.stop = verdict.stop;
  if (history.not_started) circumstances.cause = history.not_started->cause;
  if (const auto& exit = history.exit) {
    const bool failed = task::state_of(verdict.status) == task::State::Failed ||
                        verdict.status == task::Status::Timeout ||
                        verdict.status == task::Status::OutOfMemory;
    record.exit_code = exit->code;
    record.shell_exit_code = report.shell_exit_code;
    if (!verdict.stop) record.failed_steps = report.steps.failed;
    circumstances.steps = report.steps;
    record.signal = exit->signal;
    if (verdict.status == task::Status::OutOfMemory) record.exit_code = 137;  // on Windows too
    record.usage = report.usage;
    record.leftovers = report.leftovers;
    run.capture.report(record, failed);
    if (verdict.status == task::Status::Success) run.capture.report_own_output(record);
    if (!exit->crash.empty()) circumstances.cause = exit->crash;
    circumstances.counts = run.capture.attempt_digest().counts(failed);
    if (exit->code > 128 && exit->code < 160)
      circumstances.code_signal = os::signal_name(static_cast<int>(exit->code - 128));
    circumstances.missed_input = missed_input(run, verdict.status);
    add_advice(record, run, history, report);
  } else if (history.job_end) {
    run.capture.report(record, true);
  }
  // The masked contract, since its words get stored.
  record.summary = task::summarise_end(run.launch.manifest.contract, record, circumstances);
  if (attempt != nullptr && verdict.status == task::Status::Timeout) {
    record.processes = report.job ? report.job->processes : attempt->processes_at_deadline();
    record.summary += describe_hang(*attempt, record.processes);
  }
  return record;
}

}  // namespace palms::keeper
