// Finds what a run changed in its copy, by content and never by time, and frees the rest.
#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"
#include "guard/stage/folder.hpp"

namespace palms::guard {

// Call it under the stage's lock, once the command is gone. A stage without a change is removed.
// Returns the ignored paths that the command wrote, which are not staged. After a failure the copy
// is as it was.
Result<std::vector<std::string>> seal(const StageFolder& stage);

}  // namespace palms::guard
