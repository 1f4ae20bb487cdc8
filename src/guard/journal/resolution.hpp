// Settles conflicts: at once, by putting an edit back, or later on request.
#pragma once

#include <span>
#include <string>

#include "guard/workspace/user_file.hpp"
#include "store/journal/conflicts.hpp"

namespace palms::guard {

// Both changes to `base`. The error says why they do not fit.
Result<Content> merge_contents(const Content& base, const Content& edited, const Content& written);

// In a transaction: carries out the repair that was begun for the file, if there is one. It is safe
// to repeat after a crash. False when the file has changed again, and must be checked afresh.
bool finish_repair(store::Sqlite& database, const std::string& path);

// In a transaction: settles the open conflicts whose missing side is in `content`.
void close_conflicts_mended_by(store::Sqlite& database, const std::string& path,
                               const Content& content);

enum class Choice { Merge, KeepEdit, KeepTask };

// These two change nothing, and take the conflicts of one file, oldest first.

// What the file would hold after that choice. Changes made since a conflict stay.
Result<Content> resolved_content(store::Sqlite& database,
                                 std::span<const store::journal::Conflict> conflicts, Choice choice,
                                 Content current);

// Two diffs for each conflict, from the version that both began with: the edit's and the writer's.
Result<std::string> describe_changes(store::Sqlite& database,
                                     std::span<const store::journal::Conflict> conflicts,
                                     const std::string& name);

}  // namespace palms::guard
