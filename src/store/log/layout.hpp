// How a log lies in its run folder. At every moment the files can be read without the writer's
// help, so a killed keeper leaves a whole log.
//
//   output.log             the output from its first byte on; under the cap, all of it
//   output.log.OFFSET.N    past the cap, a part of the end: the output from byte OFFSET on, before
//                          which N lines had ended. A part only grows, and is then removed
//   output.join            written when the parts are about to be moved to the end of output.log,
//                          behind a line that marks the gap: says where the start ends there, and
//                          where the end begins
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace palms::store {

// A place in the output as it came, before anything was dropped.
struct LogPosition {
  std::uint64_t offset = 0;
  std::uint64_t newlines = 0;  // before it
};

struct LogJoin {
  std::uint64_t start_bytes = 0;
  std::uint64_t end_in_file = 0;
  LogPosition end;
};

// The file that `log.path` names. Until the cap is reached it holds the whole output, as it came.
std::string log_path(const std::string& run_folder);

std::string log_part_path(const std::string& run_folder, LogPosition position);
// Empty when `file_name` is not that of a part.
std::optional<LogPosition> log_part_position(std::string_view file_name);

// The line that stands for dropped bytes, without a newline.
std::string log_gap_mark(std::uint64_t dropped_bytes, std::uint64_t next_line);

std::string log_join_path(const std::string& run_folder);
std::string log_join_text(const LogJoin& join);
std::optional<LogJoin> read_log_join(const std::string& run_folder);

}  // namespace palms::store
