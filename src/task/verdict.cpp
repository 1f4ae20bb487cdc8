#include "task/verdict.hpp"

#include <algorithm>

namespace palms::task {
namespace {

Verdict::Unmet first_unmet(const Contract& contract, const Course& course,
                           const Sightings& sightings) {
  using enum Verdict::Unmet;
  const auto& criteria = contract.exit_criteria;
  const auto& codes = criteria.success_exit_codes;
  if (contract.ready.any() && !course.was_ready) return Readiness;
  if (std::ranges::find(codes, course.exit->code) == codes.end()) return ExitCode;
  if (sightings.failure) return FailurePattern;
  if (!criteria.success_pattern.empty() && !sightings.success) return SuccessPattern;
  return Nothing;
}

}  // namespace

Verdict judge(const Contract& contract, const Course& course, const Sightings& sightings) {
  if (course.stop) return {.status = course.stop->status, .stop = course.stop};
  if (course.not_started) return {.status = course.not_started->status};
  if (!course.exit) return {.status = Status::Lost};
  if (!course.exit->crash.empty()) return {.status = Status::Crashed};
  const bool signaled = !course.exit->signal.empty();
  const auto unmet = first_unmet(contract, course, sightings);
  if (!signaled && unmet == Verdict::Unmet::Nothing) return {.status = Status::Success};
  if (course.declared) return {.status = Status::Terminated, .stop = course.declared};
  if (signaled) return {.status = Status::Signaled};
  return {.status = Status::Failure, .unmet = unmet};
}

}  // namespace palms::task
