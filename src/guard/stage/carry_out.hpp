// Takes one planned step in the workspace. What it replaces is kept first. A file or a link changes
// in one rename, and only while it is still what the plan saw.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/result.hpp"
#include "guard/stage/plan.hpp"

namespace palms::guard {

// replace_user_file, or something that does the same and more.
using FileChanger = std::function<Result<>(const std::string& path, const Snapshot& expected,
                                           const Content& content, std::optional<int> permissions)>;

Result<> carry_out(const StageFolder& stage, const std::string& path, const Step& step,
                   const FileChanger& change_file);

// Removes the half-written file that a killed attempt may have left beside `path`.
void remove_drafts_beside(const StageFolder& stage, const std::string& path);

}  // namespace palms::guard
