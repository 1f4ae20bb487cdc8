#include "store/write_counts.hpp"

#include <fmt/format.h>

#include <charconv>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::store {
namespace {

std::string write_counts_path(const RunFolder& run) {
  return os::join(run.path(), "write-counts");
}

}  // namespace

Result<> store_write_counts(const RunFolder& run, const WriteCounts& counts) {
  std::string text;
  for (const auto& count : counts)
    text += fmt::format("{} {}\n", count.at.time_since_epoch().count(), count.bytes);
  return os::replace_file(write_counts_path(run), text);
}

WriteCounts write_counts_of(const RunFolder& run) {
  const auto text = os::read_file(write_counts_path(run), std::size_t{1} << 20).value_or("");
  WriteCounts counts;
  for (const auto line : split(trim(text), '\n')) {
    const auto* end = line.data() + line.size();
    std::int64_t at = 0;
    WriteCount count;
    const auto* space = std::from_chars(line.data(), line.data() + line.size(), at).ptr;
    if (space == end || std::from_chars(space + 1, end, count.bytes).ptr != end) return {};
    if (!counts.empty() && count.bytes < counts.back().bytes) return {};
    count.at = WallTime(Millis(at));
    counts.push_back(count);
  }
  return counts;
}

}  // namespace palms::store
