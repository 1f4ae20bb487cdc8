// Words a run's state in one or two sentences that are enough to act on.
#pragma once

#include <cstdint>
#include <string>

#include "task/contract.hpp"
#include "task/record.hpp"
#include "task/step_judge.hpp"
#include "task/verdict.hpp"

namespace palms::task {

// What the keeper knows of an end beyond the record.
struct Circumstances {
  Verdict::Unmet unmet = Verdict::Unmet::Nothing;
  PatternMatches matches;
  std::string cause;        // why it did not start or was never ready, or the fault of a crash
  std::string job_cause;    // what ended its Slurm job, or why that end is not known
  std::string code_signal;  // the name of signal n, where the exit code is 128 + n
  std::string counts;       // a sentence on errors, warnings or tests
  StepVerdict steps;
  std::uint64_t killed_leftovers = 0;
  bool out_of_memory = false;
  bool missed_input = false;
};

// A short subject for a sentence: "cargo build", "python3 train.py", or for several commands the
// task's name or else "cmake + ctest".
std::string label_of(const Contract& contract);

std::string summarise_end(const Contract& contract, const Record& record,
                          const Circumstances& circumstances);

// `detail` is a sentence on what it waits for, or empty.
std::string summarise_live(const Contract& contract, const Record& record,
                           const std::string& detail);

// For a live run whose host is out of reach.
std::string summarise_unreachable(const Contract& contract, const Record& record,
                                  const std::string& cause, bool stop_is_pending);

}  // namespace palms::task
