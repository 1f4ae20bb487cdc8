#include "task/verdict.hpp"

#include <algorithm>

namespace palms::task {
namespace {

Verdict::Unmet first_unmet(const Contract& contract, const RunHistory& history,
                           const PatternMatches& matches) {
  using enum Verdict::Unmet;
  const auto& criteria = contract.exit_criteria;
  const auto& codes = criteria.success_exit_codes;
  if (contract.ready.any() && !history.was_ready) return Readiness;
  if (std::ranges::find(codes, history.exit->code) == codes.end()) return ExitCode;
  if (matches.failure) return FailurePattern;
  if (!criteria.success_pattern.empty() && !matches.success) return SuccessPattern;
  return Nothing;
}

}  // namespace

Verdict judge(const Contract& contract, const RunHistory& history, const PatternMatches& matches) {
  if (history.stop) return {.status = history.stop->status, .stop = history.stop};
  if (const auto& end = history.job_end; end && end->status) {
    if (state_of(*end->status) != State::Killed) return {.status = *end->status};
    if (end->status == Status::Terminated && history.expected_kill)
      return {.status = Status::Terminated, .stop = history.expected_kill};
    return {.status = *end->status, .stop = Stop{*end->status, end->by, end->cause, end->at}};
  }
  if (history.not_started) return {.status = history.not_started->status};
  if (!history.exit) return {.status = Status::Lost};
  if (!history.exit->crash.empty()) return {.status = Status::Crashed};
  const bool signaled = !history.exit->signal.empty();
  const auto unmet = first_unmet(contract, history, matches);
  if (!signaled && unmet == Verdict::Unmet::Nothing) return {.status = Status::Success};
  if (history.expected_kill) return {.status = Status::Terminated, .stop = history.expected_kill};
  if (signaled) return {.status = Status::Signaled};
  return {.status = Status::Failure, .unmet = unmet};
}

}  // namespace palms::task
