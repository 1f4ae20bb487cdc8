// Recognises a shell call that plainly writes files: a redirection, sed -i, perl -i, tee, cp or mv.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace palms::guard {

// The absolute paths, with links not resolved, that `script` would write or move away if it ran in
// `folder`. It is bounded by most_paths_of_a_word.
std::vector<std::string> files_written_by(std::string_view script, const std::string& folder);

}  // namespace palms::guard
