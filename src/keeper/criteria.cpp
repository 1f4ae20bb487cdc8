#include "keeper/criteria.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "os/system.hpp"

namespace palms::keeper {

void watch_for(output::Digest& digest, const std::string& pattern,
               output::Digest::OnMatch on_match) {
  if (pattern.empty()) return;
  if (auto compiled = output::Pattern::compile(pattern))
    digest.watch(std::move(*compiled), std::move(on_match));
}

Criteria::Criteria(os::Loop& loop, const task::Contract& contract, output::Digest& digest,
                   Noticeboard& noticeboard, AskStop ask_stop)
    : criteria_(contract.exit_criteria),
      noticeboard_(noticeboard),
      ask_stop_(std::move(ask_stop)),
      deadline_(loop),
      silence_(loop) {
  watch_for(digest, criteria_.success_pattern, [this](std::uint64_t, std::string_view) {
    sightings_.success = true;
    return false;
  });
  watch_for(digest, criteria_.failure_pattern, [this](std::uint64_t number, std::string_view line) {
    sightings_.failure = {number, clip(line, 200)};
    return false;
  });
  watch_for(digest, criteria_.stop_pattern, [this](std::uint64_t number, std::string_view line) {
    stop_reason_ = fmt::format("line {} matched stop_pattern: {}", number, clip(line, 400));
    return false;
  });
}

void Criteria::start_clocks() {
  last_output_ = os::awake_now();
  if (criteria_.max_duration) deadline_.start(*criteria_.max_duration, [this] { on_deadline(); });
  if (criteria_.max_silence) check_silence();
}

void Criteria::stop_clocks() {
  deadline_.stop();
  silence_.stop();
}

void Criteria::on_output() {
  last_output_ = os::awake_now();
  if (!stop_reason_.empty())
    ask_stop_(task::Status::Terminated, "stop_pattern", std::exchange(stop_reason_, {}));
}

void Criteria::on_deadline() {
  if (criteria_.kill_on_timeout) {
    return ask_stop_(
        task::Status::Timeout, "deadline",
        fmt::format("its max_duration_ms of {} had passed", criteria_.max_duration->count()));
  }
  overdue_ = true;
  noticeboard_.post({.kind = task::Notice::Kind::Overdue});
}

// Output only moves a timestamp, which is cheaper than setting the timer again for each chunk.
void Criteria::check_silence() {
  const auto left = last_output_ + *criteria_.max_silence - os::awake_now();
  if (left > Millis(0)) return silence_.start(left, [this] { check_silence(); });
  noticeboard_.post({.kind = task::Notice::Kind::Silent});
}

std::string Criteria::remark() const {
  if (overdue_)
    return fmt::format("It is overdue: it was given {}.",
                       describe_duration(*criteria_.max_duration));
  const auto quiet = os::awake_now() - last_output_;
  if (criteria_.max_silence && quiet >= *criteria_.max_silence) {
    return fmt::format("It has printed nothing for {}.", describe_duration(quiet));
  }
  return {};
}

}  // namespace palms::keeper
