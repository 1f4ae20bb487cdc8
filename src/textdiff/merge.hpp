// A three-way merge by lines. It never writes conflict markers: both changes fit, or it says why
// they do not. Changes on adjacent lines fit. Line ends, and a missing last one, are kept.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "textdiff/diff.hpp"

namespace palms::textdiff {

// Lines of the base that either side changed, and what each side has in their place.
struct MergeArea {
  Range lines;  // of the base
  std::string_view base;
  std::string_view ours;
  std::string_view theirs;
  std::size_t their_line = 0;
};

// In order. The changes of the two sides share an area only where they overlap.
std::vector<MergeArea> merge_areas(std::string_view base, std::string_view ours,
                                   std::string_view theirs);

enum class OnCollision { Refuse, TakeOurs };

// The error is a phrase, such as "both changed line 12", with lines counted in `theirs`.
Result<std::string> merge_texts(std::string_view base, std::string_view ours,
                                std::string_view theirs,
                                OnCollision on_collision = OnCollision::Refuse);

// `text` with CRLF, or with LF, at the end of each line.
std::string with_line_ends(std::string_view text, bool crlf);

}  // namespace palms::textdiff
