#include "keeper/retries.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace palms::keeper {
namespace {

constexpr Millis uptime_that_ends_a_series{60000};
constexpr Millis longest_doubled_backoff{300000};
constexpr std::size_t most_listed_attempts = 19;

std::string describe_attempt(const task::AttemptResult& attempt) {
  return fmt::format("{} with exit code {}", name_of(attempt.status),
                     attempt.exit_code.value_or(0));
}

}  // namespace

std::optional<Millis> Retries::after(const task::Record& attempt) {
  using enum task::Status;
  const auto& retry = contract_.retry;
  if (attempt.status != Failure && attempt.status != Signaled && attempt.status != Crashed)
    return std::nullopt;
  if (attempt.until_stopped && attempt.duration >= uptime_that_ends_a_series) in_series_ = 0;
  if (in_series_ >= retry.max) return std::nullopt;
  if (failures_++ == 0) first_start_ = attempt.started_at;
  if (earlier_.size() == most_listed_attempts) earlier_.erase(earlier_.begin());
  earlier_.push_back({attempt.status, attempt.exit_code, attempt.duration});
  between_ = true;
  running_time_ += attempt.duration;
  last_end_ = attempt.started_at + attempt.duration;
  const auto first = std::min(retry.backoff, longest_doubled_backoff);
  const auto doubled = first * (std::int64_t{1} << std::min<std::int64_t>(in_series_++, 20));
  return std::max(retry.backoff, std::min(doubled, longest_doubled_backoff));
}

task::Contract Retries::next_contract(task::Contract contract) const {
  if (auto& deadline = contract.exit_criteria.max_duration)
    *deadline = std::max(*deadline - running_time_, Millis(1));
  return contract;
}

void Retries::complete(task::Record& record) const {
  if (failures_ == 0) return;
  record.attempts = earlier_;
  if (!between_ && record.ended())
    record.attempts.push_back({record.status, record.exit_code, record.duration});
  const auto latest = between_ ? Millis(0) : record.duration;
  record.duration = (between_ ? last_end_ : record.started_at + record.duration) - first_start_;
  // The wait in Slurm's queue is no running time.
  if (contract_.slurm) record.duration = running_time_ + latest;
  record.started_at = first_start_;
  const auto last = describe_attempt(earlier_.back());
  if (between_) {
    record.summary +=
        fmt::format(" It has failed {}, the last time as {}.", count_of(failures_, "time"), last);
  } else if (record.status == task::Status::Success && !record.until_stopped) {
    record.summary += fmt::format(
        " It is flaky: this was attempt {}, and the one before ended as {}.", failures_ + 1, last);
  } else {
    record.summary += fmt::format(" This {} attempt {}; the one before ended as {}.",
                                  record.ended() ? "was" : "is", failures_ + 1, last);
  }
}

store::LiveNotice restart_notice(const task::Record& attempt) {
  constexpr std::size_t most_output_lines = 8;
  store::LiveNotice notice{.kind = task::Notice::Kind::Restarted};
  notice.add_line(attempt.summary);
  const auto lines = split(attempt.output, '\n');
  for (auto at = lines.size() - std::min(lines.size(), most_output_lines); at < lines.size();
       ++at) {
    if (!lines[at].empty()) notice.add_line(lines[at]);
  }
  return notice;
}

}  // namespace palms::keeper
