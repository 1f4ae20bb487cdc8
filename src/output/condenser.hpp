// Chooses the lines of a record's `output`. The result is valid UTF-8 within the budget, and holds
// only the command's own lines, their numbers and marks for what was left out.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "output/retained_lines.hpp"

namespace palms::output {

// How much of a run's output its record may show.
struct Budget {
  std::size_t max_bytes = 4096;
  std::size_t closing_lines = 20;
};

// The closing lines. `ending` is the end of the output with no line missing.
std::string condense_success(std::vector<NumberedLine> ending, const Budget& budget);

// The lines that explain the failure with their context, and the closing lines that fit beside
// them. `lines` are in order, and end with the last line of the output.
std::string condense_failure(std::vector<NumberedLine> lines, const Budget& budget);

}  // namespace palms::output
