// Reads the names of failed tests from what their runner printed.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "output/retained_lines.hpp"

namespace palms::output {

// The first `most` names, all in the form of one runner. Forms that other programs print too count
// only where a runner's totals say that tests failed: `confirmed`.
std::vector<std::string> failed_tests_in(std::span<const NumberedLine> lines, std::size_t most,
                                         bool confirmed);

}  // namespace palms::output
