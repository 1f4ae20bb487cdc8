// Recognises a write that belongs to a change of HEAD, from git's own files and without git.
#pragma once

#include <string>

#include "guard/journal/blame.hpp"

namespace palms::guard {

// Git writes the files first and moves HEAD after them. A commit writes no file, and a stash or a
// reset to the same commit is no change of HEAD.
bool head_moved_with(const std::string& path, Period write);

}  // namespace palms::guard
