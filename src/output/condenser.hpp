// Chooses the lines of a record's `output`. The result is valid UTF-8 within the budget, and holds
// only the command's own lines, their numbers and marks for what was left out.
#pragma once

#include <string>
#include <vector>

#include "output/budget.hpp"
#include "output/evidence.hpp"

namespace palms::output {

// The closing lines. `ending` is the end of the output with no line missing.
std::string condense_success(std::vector<NumberedLine> ending, const Budget& budget);

// The lines that explain the failure with their context, and the closing lines that fit beside
// them. `lines` are in order, and end with the last line of the output.
std::string condense_failure(std::vector<NumberedLine> lines, const Budget& budget);

}  // namespace palms::output
