// The test child does the steps that its arguments list, in order, and then exits 0.
#pragma once

#include <string>
#include <vector>

namespace palms::child {

// `argv` begins with the program. Throws when a step is unknown or fails.
void run_steps(std::vector<std::string> argv);

}  // namespace palms::child
