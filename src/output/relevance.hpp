// How much each line of a failed run's output would help a reader to find the cause.
#pragma once

#include <span>
#include <vector>

#include "output/retained_lines.hpp"

namespace palms::output {

// A value for each of `lines`, which are in order and not blank: about 1 for a plain error, less
// for its context the further off it is, and 0 for a line that has nothing to do with one. The
// likeliest cause has the highest.
std::vector<double> relevance_of(std::span<const NumberedLine> lines);

}  // namespace palms::output
