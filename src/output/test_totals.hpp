// Reads the totals that test runners print. Each number is the runner's own, or the difference of
// two of them; a line of no known form gives none.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "output/retained_lines.hpp"

namespace palms::output {

struct TestTotals {
  std::uint64_t passed = 0;
  std::uint64_t failed = 0;
  std::uint64_t errors = 0;
  std::uint64_t skipped = 0;
  std::uint64_t reports = 0;  // how many runs printed totals; the numbers are those of the last
};

// Cargo prints totals for each test program of a run. Adds them to `sum` if `line` is such a line.
void add_cargo_totals(std::string_view line, TestTotals& sum);

// The totals of any other runner.
TestTotals last_totals_in(std::span<const NumberedLine> lines);

}  // namespace palms::output
