// The runs of `palms top` as rows of text. Control characters in them never reach the terminal.
#pragma once

#include <span>
#include <string>

#include "cli/style.hpp"
#include "client/query/overview.hpp"

namespace palms::cli {

// Its task_id, or its command when it has none.
std::string title_of(const task::Record& record);

// These two keep their columns in place whatever the cells hold, and fit `style.columns`.
std::string render_top_header(const Style& style);
std::string render_top_row(const client::RunSnapshot& snapshot, bool selected, WallTime now,
                           const Style& style);

// For a stream that is no terminal.
std::string render_snapshot(std::span<const client::RunSnapshot> snapshots, WallTime now,
                            const Style& style);

}  // namespace palms::cli
