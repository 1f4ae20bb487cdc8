// The Keeper's records of its run.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "keeper/keeper.hpp"
#include "os/signals.hpp"
#include "task/hints.hpp"
#include "task/summary.hpp"

namespace palms::keeper {

task::Record Keeper::outline() const {
  auto record = store::record_outline(launch_.manifest);
  record.warnings = launch_.warnings;
  std::ranges::copy(killer_.warnings(), std::back_inserter(record.warnings));
  if (!readiness_.port_taken().empty()) record.warnings.push_back(readiness_.port_taken());
  if (started_at_) {
    record.started_at = *started_at_;
    record.duration = exited_.value_or(os::awake_now()) - started_;
  }
  return record;
}

std::string Keeper::remark() const {
  if (lifecycle_.history().stop) return "It is being stopped.";
  if (gate_.waiting()) return gate_.remark();
  if (staging_.copying()) return "Its stage is being copied.";
  return readiness_.awaited() ? readiness_.remark() : criteria_.remark();
}

task::Record Keeper::live_record() const {
  auto record = outline();
  record.status = lifecycle_.live_status();
  record.prompt = prompts_.prompt();
  // Of a server that is not ready, a caller wants the lines that say why.
  capture_.report(record, readiness_.awaited());
  record.summary = task::summarise_live(launch_.manifest.contract, record, remark());
  return record;
}

void Keeper::add_warnings(task::Record& record) const {
  const auto& contract = launch_.manifest.contract;
  if (record.status == task::Status::Success && capture_.digest().reports_errors() &&
      task::pipe_hides_codes(contract)) {
    record.warnings.emplace_back(
        "the output reports errors, and a pipe's exit code is only that of its last stage; use set "
        "-o pipefail");
  }
  // The stop_command runs for a stop, and not for an end that was only declared.
  const bool far_end_untouched = contract.stop_command.empty() || !lifecycle_.history().stop;
  if (!record.stop || !started_at_ || !far_end_untouched || launch_.manifest.from_prefix) return;
  if (const auto remote = task::remote_program(contract, killer_.stopped_names());
      !remote.empty()) {
    record.warnings.push_back(
        fmt::format("the far end of {} may still run; a stop_command can end remote work", remote));
  }
}

task::Record Keeper::final_record() const {
  const auto& history = lifecycle_.history();
  const auto& contract = launch_.manifest.contract;  // masked, since its words get stored
  const auto verdict = task::judge(launch_.contract, history, criteria_.matches());
  const bool failed = task::state_of(verdict.status) == task::State::Failed ||
                      verdict.status == task::Status::Timeout;

  auto record = outline();
  record.status = verdict.status;
  record.stop = verdict.stop;
  record.leftovers = killer_.leftovers();
  record.start_error_code = program_missing_ ? 127 : 126;
  task::Circumstances circumstances{.unmet = verdict.unmet,
                                    .matches = criteria_.matches(),
                                    .killed_leftovers = killer_.killed_leftovers()};
  if (history.not_started) circumstances.cause = history.not_started->cause;
  if (const auto& exit = history.exit) {
    record.exit_code = exit->code;
    record.signal = exit->signal;
    const auto spent = tree_.usage();
    record.usage = task::Usage{spent.cpu, spent.peak_memory_bytes};
    capture_.report(record, failed);
    circumstances.cause = exit->crash.empty() ? readiness_.port_taken() : exit->crash;
    circumstances.counts = capture_.digest().counts(failed);
    if (exit->code > 128 && exit->code < 160)
      circumstances.code_signal = os::signal_name(static_cast<int>(exit->code - 128));
    circumstances.out_of_memory = exit->signal == "SIGKILL" && memory_kills_at_start_ &&
                                  os::out_of_memory_kills() != memory_kills_at_start_;
  }
  const bool by_itself =
      verdict.status == task::Status::Success || verdict.status == task::Status::Failure;
  circumstances.missed_input =
      by_itself && contract.interactive == task::Interactive::No && !launch_.manifest.from_prefix &&
      task::missed_input(capture_.last_open_line(), failed ? capture_.digest().latest_line() : "");
  add_warnings(record);
  record.summary = task::summarise_end(contract, record, circumstances);
  return record;
}

}  // namespace palms::keeper
