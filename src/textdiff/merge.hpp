// A three-way merge by lines. It never writes conflict markers: both changes fit, or it says why
// they do not. Changes on adjacent lines fit. Line ends, and a missing last one, are kept.
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace palms::textdiff {

enum class OnCollision { Refuse, TakeOurs };

// The error is a phrase, such as "both changed line 12", with lines counted in `theirs`.
Result<std::string> merge_texts(std::string_view base, std::string_view ours,
                                std::string_view theirs,
                                OnCollision on_collision = OnCollision::Refuse);

// `text` with CRLF, or with LF, at the end of each line.
std::string with_line_ends(std::string_view text, bool crlf);

}  // namespace palms::textdiff
