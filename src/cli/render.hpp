// Runs and notices as people read them. Control characters in them never reach the terminal.
#pragma once

#include <span>
#include <string>

#include "base/time.hpp"
#include "cli/style.hpp"
#include "task/record.hpp"

namespace palms::cli {

// The output, then the status line, then whatever else needs attention, with those of `notices`
// that are about this run.
std::string render_record(const task::Record& record, const Style& style,
                          std::span<const task::Notice> notices = {});

// Everything that is known of a run, with its history.
std::string render_details(const task::Record& record, const Style& style);

// A folder is shown where it is not `workspace`.
std::string render_list(std::span<const task::Record> records, WallTime now, const Style& style,
                        const std::string& workspace = {});

// The notice's kind and status line, and the lines of a match.
std::string render_notice(const task::Notice& notice, const Style& style);

}  // namespace palms::cli
