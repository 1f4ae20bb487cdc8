#include "runner/slurm/job_files.hpp"

#include <algorithm>
#include <utility>

namespace palms::runner::slurm {
namespace {

constexpr int most_pieces_at_once = 8;
constexpr Millis longest_wait_for_last_output{10000};

}  // namespace

JobFiles::JobFiles(os::Loop& loop, JobFolder folder, Handlers handlers)
    : loop_(loop), folder_(std::move(folder)), handlers_(std::move(handlers)) {}

bool JobFiles::look(JobEvidence& evidence) {
  if (pass_output()) return true;
  const auto starts = folder_.starts();
  if (const auto next = std::ranges::upper_bound(starts, evidence.start.value_or(-1));
      next != starts.end()) {
    // What the start before it printed last may have come only just now.
    if (pass_output()) return true;
    dropped_bytes_ = dropped_bytes();
    reader_.emplace(folder_, *next);
    outcome_seen_.reset();
    handlers_.on_start();
    evidence.start = *next;
    evidence.outcome.reset();
    return true;
  }
  if (evidence.start && !evidence.outcome) {
    auto outcome = folder_.outcome(*evidence.start);
    if (outcome && !outcome_seen_) outcome_seen_ = loop_.now();
    if (outcome && outcome->output_bytes > reader_->offset()) {
      if (pass_output()) return true;
      if (loop_.now() - *outcome_seen_ < longest_wait_for_last_output) return false;
      dropped_bytes_ += outcome->output_bytes - reader_->offset();
    }
    evidence.outcome = std::move(outcome);
  }
  if (outcome_seen_) evidence.outcome_age = loop_.now() - *outcome_seen_;
  if (evidence.outcome || evidence.final_answers > 0)
    evidence.slurm_output = folder_.slurm_output();
  return false;
}

bool JobFiles::pass_output() {
  int pieces = 0;
  for (; reader_ && pieces < most_pieces_at_once; ++pieces) {
    const auto piece = reader_->read();
    if (piece.empty()) break;
    handlers_.on_output(piece);
  }
  return pieces > 0;
}

std::uint64_t JobFiles::dropped_bytes() const {
  return dropped_bytes_ + (reader_ ? reader_->dropped_bytes() : 0);
}

}  // namespace palms::runner::slurm
