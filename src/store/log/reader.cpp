#include "store/log/reader.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <utility>

#include "os/fs.hpp"

namespace palms::store {
namespace {

constexpr std::size_t log_block_bytes = std::size_t{128} << 10;
constexpr int max_log_listings = 20;

// Without a file when there is none at `path`.
Result<LogReader::Stretch> open_stretch(const std::string& path, LogPosition position) {
  auto file = os::File::open(path, os::File::Mode::Read);
  if (!file && file.error().code == Errc::NotFound) return LogReader::Stretch{};
  if (!file) return fail(file.error());
  const auto size = file->size();
  if (!size) return fail(size.error());
  return LogReader::Stretch{position, *size, std::make_shared<const os::File>(std::move(*file))};
}

}  // namespace

// The order matters. A part that is gone before it is opened was dropped or is in the main file by
// then; and whatever was joined to that file before it is measured, output.join already explains.
Result<LogReader> LogReader::open(const std::string& run_folder) {
  LogReader reader;
  reader.folder_ = run_folder;
  for (int listing = 0; listing < max_log_listings; ++listing) {
    const auto found_end = reader.open_parts();
    if (!found_end) return fail(found_end.error());
    if (*found_end) break;
  }
  PALMS_TRY(reader.open_start());
  std::erase_if(reader.stretches_, [](const Stretch& stretch) { return stretch.size == 0; });
  std::ranges::sort(reader.stretches_, {},
                    [](const Stretch& stretch) { return stretch.position.offset; });
  return reader;
}

// False when a flood has replaced even the newest part since the folder was listed.
Result<bool> LogReader::open_parts() {
  const auto names = os::names_in(folder_);
  if (!names) return fail(names.error());
  std::vector<LogPosition> positions;
  for (const auto& name : *names) {
    if (const auto position = log_part_position(name)) positions.push_back(*position);
  }
  std::ranges::sort(positions, std::greater{}, &LogPosition::offset);
  for (const LogPosition position : positions) {
    auto part = open_stretch(log_part_path(folder_, position), position);
    if (!part) return fail(part.error());
    if (!part->file) break;
    stretches_.push_back(std::move(*part));
  }
  return positions.empty() || !stretches_.empty();
}

Result<> LogReader::open_start() {
  auto start = open_stretch(log_path(folder_), {});
  if (!start) return fail(start.error());
  if (!start->file) return {};
  std::array<char, 2> first{};
  const std::size_t count = start->file->read_at(0, first).value_or(0);
  encoding_ = output::encoding_of({first.data(), count}).value_or(output::Encoding::Utf8);
  if (const auto join = read_log_join(folder_)) {
    // Measured again: the first size may date from before the start was cut back.
    const std::uint64_t size = start->file->size().value_or(0);
    stretches_.push_back(
        {join->end, size - std::min(size, join->end_in_file), start->file, join->end_in_file});
    start->size = join->start_bytes;
  }
  start->is_start = true;
  stretches_.push_back(std::move(*start));
  return {};
}

// Asked after each read, because the writer cuts the start back in place:
//
//   reader   read() begins, and sees the old size
//   writer   truncate() lowers the size, then zeroes the rest of the last page
//   reader   read() copies that page, and returns the zeroes as output
//
// Bytes below the size that the file has afterwards were never cut. The file grows again only when
// the end is joined to it, and output.join is written before that, so it is looked for second.
std::uint64_t LogReader::kept_of_start(const os::File& start) const {
  const std::uint64_t size = start.size().value_or(0);
  const auto join = read_log_join(folder_);
  return join ? join->start_bytes : size;
}

Result<> LogReader::read(std::uint64_t offset, const OnBytes& on_bytes) const {
  std::string block(log_block_bytes, '\0');
  for (const Stretch& stretch : stretches_) {
    offset = std::max(offset, stretch.position.offset);
    while (offset < stretch.end()) {
      const auto wanted =
          std::span(block).first(std::min<std::uint64_t>(block.size(), stretch.end() - offset));
      auto count =
          stretch.file->read_at(stretch.in_file + offset - stretch.position.offset, wanted);
      if (!count) return fail(count.error());
      if (stretch.is_start) {
        const std::uint64_t kept = kept_of_start(*stretch.file);
        *count = std::min<std::uint64_t>(*count, kept - std::min(kept, offset));
      }
      if (*count == 0) break;
      if (!on_bytes(offset, {block.data(), *count})) return {};
      offset += *count;
    }
  }
  return {};
}

// A gap always ends where a stretch begins.
LogPosition LogReader::position_after_gap(std::uint64_t offset) const {
  const auto offset_of = [](const Stretch& stretch) { return stretch.position.offset; };
  return std::ranges::find(stretches_, offset, offset_of)->position;
}

}  // namespace palms::store
