// Works out what a file would hold once its conflicts are settled one way or another. It changes
// nothing. Each function takes the conflicts of one file, oldest first.
#pragma once

#include <span>
#include <string>

#include "guard/journal/conflicts.hpp"
#include "guard/workspace/user_file.hpp"

namespace palms::guard {

// The file as it is, with the lost edits made again. The error says why they do not fit.
Result<Content> merged_content(store::Sqlite& database, std::span<const Conflict> conflicts,
                               const Content& current);

// The file as the last lost edit left it, with the earlier lost ones made again.
Result<Content> edited_content(store::Sqlite& database, std::span<const Conflict> conflicts);

// Two diffs for each conflict, from the version that both began with: the edit's and the writer's.
Result<std::string> describe_changes(store::Sqlite& database, std::span<const Conflict> conflicts,
                                     const std::string& name);

}  // namespace palms::guard
