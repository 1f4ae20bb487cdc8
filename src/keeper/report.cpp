// The Keeper's records of its run.
#include <algorithm>
#include <iterator>

#include "keeper/keeper.hpp"
#include "os/signals.hpp"
#include "task/script.hpp"
#include "task/summary.hpp"

namespace palms::keeper {

task::Record Keeper::outline() const {
  auto record = store::record_outline(launch_.manifest);
  record.warnings = launch_.warnings;
  std::ranges::copy(sweep_.warnings(), std::back_inserter(record.warnings));
  if (started_at_) {
    record.started_at = *started_at_;
    record.duration = exited_.value_or(os::awake_now()) - started_;
  }
  return record;
}

task::Record Keeper::live_record() const {
  auto record = outline();
  record.status = lifecycle_.live_status();
  capture_.report(record, false);
  const bool stopping = lifecycle_.course().stop.has_value();
  record.summary = task::summarise_live(launch_.manifest.contract, record,
                                        stopping ? "It is being stopped." : criteria_.remark());
  return record;
}

task::Record Keeper::final_record() const {
  const auto& course = lifecycle_.course();
  const auto& contract = launch_.manifest.contract;  // masked, since its words get stored
  const auto verdict = task::judge(launch_.contract, course, criteria_.sightings());
  const bool failed = task::state_of(verdict.status) == task::State::Failed ||
                      verdict.status == task::Status::Timeout;

  auto record = outline();
  record.status = verdict.status;
  record.stop = verdict.stop;
  record.leftovers = sweep_.leftovers();
  record.start_error_code = program_missing_ ? 127 : 126;
  task::Circumstances circumstances{.unmet = verdict.unmet,
                                    .sightings = criteria_.sightings(),
                                    .killed_leftovers = sweep_.killed_leftovers()};
  if (course.not_started) circumstances.cause = course.not_started->cause;
  if (const auto& exit = course.exit) {
    record.exit_code = exit->code;
    record.signal = exit->signal;
    const auto spent = family_.spent();
    record.usage = task::Usage{spent.cpu, spent.peak_memory_bytes};
    capture_.report(record, failed);
    circumstances.cause = exit->crash;
    circumstances.counts = capture_.digest().counts(failed);
    if (exit->code > 128 && exit->code < 160)
      circumstances.code_signal = os::signal_name(static_cast<int>(exit->code - 128));
    circumstances.out_of_memory =
        exit->signal == "SIGKILL" && os::out_of_memory_kills() != memory_kills_at_start_;
  }
  if (verdict.status == task::Status::Success && capture_.digest().reports_errors() &&
      task::pipe_hides_codes(contract)) {
    record.warnings.emplace_back(
        "the output reports errors, and a pipe's exit code is only that of its last stage; use set "
        "-o pipefail");
  }
  record.summary = task::summarise_end(contract, record, circumstances);
  return record;
}

}  // namespace palms::keeper
