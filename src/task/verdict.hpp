// Decides how a run ended, from its history and its contract.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "task/contract.hpp"
#include "task/lifecycle.hpp"

namespace palms::task {

struct MatchedLine {
  std::uint64_t number = 0;
  std::string line;
};

// What the contract's patterns found in all of the output.
struct PatternMatches {
  bool success = false;
  std::optional<MatchedLine> failure;
  std::optional<std::uint64_t> stop_line;  // it decides nothing: only a stop that took effect does
};

struct Verdict {
  // The criterion that a FAILURE did not meet.
  enum class Unmet { Nothing, ExitCode, FailurePattern, SuccessPattern, Readiness };

  Status status = Status::Success;
  Unmet unmet = Unmet::Nothing;
  std::optional<Stop> stop;  // present exactly when the state is Killed
};

// For a history whose lifecycle has ended.
Verdict judge(const Contract& contract, const RunHistory& history, const PatternMatches& matches);

}  // namespace palms::task
