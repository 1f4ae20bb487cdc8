// Whether a run claims a file that is about to be edited. Links and relative forms make no
// difference, on either side, and a file need not exist to be claimed by guard.writes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/manifest.hpp"
#include "store/run_folder.hpp"

namespace palms::guard {

// A file that is about to be edited.
struct Edited {
  explicit Edited(const std::string& absolute_path);

  // Whether either of its names is in `workspace`.
  bool is_in(const std::string& workspace) const;

  std::string name;  // with its folder resolved
  std::string file;  // differs when `name` is a link
};

// Its paths are relative to the workspace.
struct Claim {
  bool declared = false;
  std::vector<std::string> edited;  // never empty
  std::vector<std::string> others;  // the rest of an inferred claim
};

// An inferred claim that has refused an edit is no claim any more.
std::optional<Claim> claim_on(const store::RunFolder& run, const store::Manifest& manifest,
                              std::span<const Edited> edits);

// Uses up the one refusal of an inferred claim. Of several hooks at once, one gets true.
bool take_refusal(const store::RunFolder& run);

}  // namespace palms::guard
