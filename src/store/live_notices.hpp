// The notices that a run gave while it was live. Its folder keeps the latest few.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "task/record.hpp"

namespace palms::store {

// Notices are numbered by what they report: one for each matching line, one for any other notice.
// So a gap in the numbers is the count of lines in notices that are no longer kept.
struct LiveNotice {
  std::int64_t number = 0;  // of the last thing that it reports
  task::Notice::Kind kind = task::Notice::Kind::Match;
  std::vector<std::string> lines;
  std::uint64_t suppressed = 0;
  bool withdrawn = false;                     // a prompt that has been answered
  std::vector<task::ProcessState> processes;  // of a silence
  std::vector<std::uint64_t> line_numbers;    // of a match's `lines`

  // Keeps the first few lines, cut to a readable length, and counts the others.
  void add_line(std::string_view line);
  std::int64_t weight() const;
};

// Numbers `notice`, appends it, and drops the oldest when there are too many.
void add_live_notice(std::vector<LiveNotice>& notices, LiveNotice notice);

// Those after number `told`, with the lines of dropped ones counted as suppressed.
std::vector<LiveNotice> notices_after(const std::vector<LiveNotice>& notices, std::int64_t told);

std::string dump_live_notices(const std::vector<LiveNotice>& notices);
std::vector<LiveNotice> parse_live_notices(std::string_view text);

}  // namespace palms::store
