#include "keeper/attempt/criteria.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"

namespace palms::keeper {
namespace {

// A Slurm job keeps its deadline on its node. The clock here is for a node that has gone silent.
constexpr Millis longest_news_from_node{90000};

}  // namespace

Criteria::Criteria(const RunContext& run, const task::Contract& contract, AskStop ask_stop)
    : loop_(run.loop),
      criteria_(contract.exit_criteria),
      runs_deadline_(run.launch.contract.exit_criteria.max_duration),
      deadline_slack_(contract.slurm && criteria_.kill_on_timeout
                          ? criteria_.stop_grace + longest_news_from_node
                          : Millis(0)),
      runner_(run.runner),
      capture_(run.capture),
      notices_(run.notices),
      ask_stop_(std::move(ask_stop)),
      deadline_(run.loop),
      silence_(run.loop) {
  success_watch_ =
      capture_.watch(criteria_.success_pattern, [this](std::uint64_t, std::string_view) {
        if (!closed_) matches_.success = true;
        return false;
      });
  failure_watch_ = capture_.watch(criteria_.failure_pattern,
                                  [this](std::uint64_t number, std::string_view line) {
                                    if (closed_) return false;
                                    matches_.failure = {number, clip(line, 200)};
                                    capture_.blame(number);
                                    return false;
                                  });
  stop_watch_ =
      capture_.watch(criteria_.stop_pattern, [this](std::uint64_t number, std::string_view line) {
        if (closed_) return false;
        matches_.stop_line = number;
        stop_reason_ = fmt::format("line {} matched stop_pattern: {}", number, clip(line, 400));
        return false;
      });
}

void Criteria::start_clocks() {
  last_output_ = loop_.now();
  if (criteria_.max_duration)
    deadline_.start(*criteria_.max_duration + deadline_slack_, [this] { on_deadline(); });
  if (criteria_.max_silence) check_silence();
}

void Criteria::stop_clocks() {
  deadline_.stop();
  silence_.stop();
}

void Criteria::on_output() {
  last_output_ = loop_.now();
  if (!stop_reason_.empty())
    ask_stop_(task::Status::Terminated, "stop_pattern", std::exchange(stop_reason_, {}));
}

void Criteria::close_matches() {
  capture_.catch_up();
  closed_ = true;
  if (capture_.open_line_matches(criteria_.success_pattern)) matches_.success = true;
  if (!matches_.failure && capture_.open_line_matches(criteria_.failure_pattern)) {
    matches_.failure = {capture_.digest().lines() + 1, clip(capture_.digest().open_line(), 200)};
  }
}

void Criteria::on_deadline() {
  if (criteria_.kill_on_timeout) {
    return ask_stop_(task::Status::Timeout, "deadline",
                     fmt::format("its max_duration_ms of {} had passed", runs_deadline_->count()));
  }
  overdue_ = true;
  notices_.post({.kind = task::Notice::Kind::Overdue});
}

// Output only moves a timestamp, which is cheaper than setting the timer again for each chunk.
void Criteria::check_silence() {
  const auto left = last_output_ + *criteria_.max_silence - loop_.now();
  if (left > Millis(0)) return silence_.start(left, [this] { check_silence(); });
  notices_.post({.kind = task::Notice::Kind::Silent, .processes = runner_.process_states()});
}

std::string Criteria::remark() const {
  if (overdue_)
    return fmt::format("It is overdue: it was given {}.", describe_duration(*runs_deadline_));
  const auto quiet = loop_.now() - last_output_;
  if (criteria_.max_silence && quiet >= *criteria_.max_silence) {
    return fmt::format("It has printed nothing for {}.", describe_duration(quiet));
  }
  return {};
}

}  // namespace palms::keeper
