// Whether a run claims a file that is about to be edited. Links and relative forms make no
// difference, on either side, and a file need not exist to be claimed by guard.writes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "store/manifest.hpp"

namespace palms::guard {

// A file that is about to be edited.
struct Edited {
  explicit Edited(const std::string& absolute_path);

  // Whether either of its names is in `workspace`.
  bool is_in(const std::string& workspace) const;

  std::string name;  // with its folder resolved
  std::string file;  // differs when `name` is a link
};

// Those of the edited files that the run claims, relative to its workspace. Without guard.writes it
// claims nothing, unless an edit is to cancel it: then it claims the files that its command names.
std::vector<std::string> claimed_among(const store::Manifest& manifest,
                                       std::span<const Edited> edits);

}  // namespace palms::guard
