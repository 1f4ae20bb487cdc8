// One staged change as a person or a model reads it: a unified diff from what was copied.
#pragma once

#include <string>

#include "guard/stage/folder.hpp"

namespace palms::guard {

// Ends with a newline. What a diff cannot show (a type, a mode, a link, a conflict) leads it.
std::string show_change(const StageFolder& stage, const Changes& pending, const Change& change);

}  // namespace palms::guard
