// Recognises a shell call that plainly writes files: a redirection, sed -i, perl -i, tee, cp or mv.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace palms::guard {

// Those of rm, git rm and git mv.
enum class Removals { Excluded, Included };

// The absolute paths, with links not resolved, that `script` would write or move away if it ran in
// `folder`. It is bounded by most_paths_of_a_word.
std::vector<std::string> files_written_by(std::string_view script, const std::string& folder,
                                          Removals removals = Removals::Excluded);

}  // namespace palms::guard
