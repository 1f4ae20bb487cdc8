#include "store/log/layout.hpp"

#include <fmt/format.h>

#include <charconv>
#include <vector>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::store {
namespace {

constexpr std::string_view log_part_prefix = "output.log.";

// Empty unless all of `text` is numbers with dots between them.
std::vector<std::uint64_t> dotted_numbers(std::string_view text) {
  std::vector<std::uint64_t> numbers;
  for (const auto word : split(text, '.')) {
    const auto parsed =
        std::from_chars(word.data(), word.data() + word.size(), numbers.emplace_back());
    if (parsed.ec != std::errc{} || parsed.ptr != word.data() + word.size()) return {};
  }
  return numbers;
}

}  // namespace

std::string log_path(const std::string& run_folder) {
  return os::join(run_folder, "output.log");
}

std::string log_part_path(const std::string& run_folder, LogPosition position) {
  return os::join(run_folder,
                  fmt::format("{}{}.{}", log_part_prefix, position.offset, position.newlines));
}

std::optional<LogPosition> log_part_position(std::string_view file_name) {
  if (!file_name.starts_with(log_part_prefix)) return std::nullopt;
  const auto numbers = dotted_numbers(file_name.substr(log_part_prefix.size()));
  if (numbers.size() != 2) return std::nullopt;
  return LogPosition{numbers[0], numbers[1]};
}

std::string log_gap_mark(std::uint64_t dropped_bytes, std::uint64_t next_line) {
  return fmt::format("[palms: {} bytes dropped; line {} goes on below]", dropped_bytes, next_line);
}

std::string log_join_path(const std::string& run_folder) {
  return os::join(run_folder, "output.join");
}

std::string log_join_text(const LogJoin& join) {
  return fmt::format("{}.{}.{}.{}", join.start_bytes, join.end_in_file, join.end.offset,
                     join.end.newlines);
}

std::optional<LogJoin> read_log_join(const std::string& run_folder) {
  const auto text = os::read_file(log_join_path(run_folder), 100);
  const auto numbers = dotted_numbers(text ? *text : "");
  if (numbers.size() != 4) return std::nullopt;
  return LogJoin{numbers[0], numbers[1], {numbers[2], numbers[3]}};
}

}  // namespace palms::store
