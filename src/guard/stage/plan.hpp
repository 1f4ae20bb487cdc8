// Decides what one staged change comes to, given what the workspace holds now. It changes nothing.
//
//   the workspace holds             outcome
//   what was copied                 the staged entry, whatever the two types
//   what was staged                 nothing to do
//   another text, on both sides     both changes, or a conflict where they meet
//   anything else                   a conflict
//
// Only the mode bits that the run changed are applied. A folder that holds something unknown to the
// stage is never replaced, and nothing is reached through a link.
#pragma once

#include <string>

#include "base/result.hpp"
#include "guard/stage/folder.hpp"
#include "guard/workspace/user_file.hpp"

namespace palms::guard {

enum class ApplyMode {
  DryRun,    // only whether it conflicts: a file with its old stamp is not read
  Merge,     // the step to take
  Overrule,  // the same, but the staged entry wins over an edit
};

struct Step {
  bool needed = true;
  Entry found;
  Snapshot current;  // has content when `found` is a file
  Entry wanted;
  Content content;  // when `wanted` is a file
};

// Any error is a conflict, and its message a phrase such as "both changed line 12".
Result<Step> plan_step(const StageFolder& stage, const Changes& pending, const Change& change,
                       ApplyMode care);

// The bytes on one side of a change; none where that side is no file. `tree` is base() or copy().
Result<Content> content_in(const std::string& tree, const std::string& path, const Entry& entry);

}  // namespace palms::guard
