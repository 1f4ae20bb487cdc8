// Counts a run's diagnostics and words them, with a test runner's totals, for its summary. A count
// that is not known is left out, and so is one that would make a failure sound harmless.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "output/retained_lines.hpp"
#include "output/test_totals.hpp"

namespace palms::output {

enum class Diagnostic { None, Warning, Error };

class DiagnosticCounter {
 public:
  // Takes each line that holds a keyword, and says what it was counted as.
  Diagnostic count(std::string_view line);

  // `errors_reported` says that some line tells of an error, in a form that is counted or not.
  std::string sentence(bool failed, bool errors_reported,
                       std::span<const NumberedLine> lines) const;

 private:
  std::uint64_t errors_ = 0;
  std::uint64_t located_errors_ = 0;  // those with a source position
  std::uint64_t warnings_ = 0;
  TestTotals cargo_tests_;
};

}  // namespace palms::output
