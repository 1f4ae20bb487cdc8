#include "store/log/writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "os/fs.hpp"
#include "output/bytes.hpp"

namespace palms::store {
namespace {

constexpr std::uint64_t parts_in_cap = 16;
constexpr std::uint64_t min_part_bytes = 128;
constexpr std::uint64_t max_carried_bytes = std::uint64_t{1} << 20;
constexpr std::uint64_t min_cap_on_full_disk = std::uint64_t{64} << 10;
// For the line that marks the gap, in UTF-16 too, and for output.join.
constexpr std::uint64_t join_bytes = 320;

// Every cut is at an even offset, so that none splits a unit of UTF-16.
std::uint64_t even(std::uint64_t size) {
  return size & ~std::uint64_t{1};
}

Result<> copy_log_part(const std::string& path, std::uint64_t size, const os::File& to,
                       std::uint64_t position) {
  const auto from = os::File::open(path, os::File::Mode::Read);
  if (!from) return fail(from.error());
  std::string buffer(std::min<std::uint64_t>(size, 128 << 10), '\0');
  for (std::uint64_t done = 0; done < size;) {
    const auto count = from->read(buffer);
    if (!count) return fail(count.error());
    if (*count == 0) return fail(Errc::Damaged, fmt::format("{} was cut short", path));
    PALMS_TRY(to.write_at(position + done, std::string_view(buffer).substr(0, *count)));
    done += *count;
  }
  return {};
}

}  // namespace

LogWriter::LogWriter(std::string run_folder, std::uint64_t max_bytes)
    : folder_(std::move(run_folder)), cap_(max_bytes) {
  if (auto file = os::File::open(log_path(folder_), os::File::Mode::Overwrite)) {
    start_ = std::move(*file);
  } else {
    note_fault(file.error());
    dropping_ = true;
  }
}

void LogWriter::append(std::string_view bytes) {
  if (!dropping_) {
    const auto fitting = bytes.substr(0, cap_ - start_bytes_);
    if (const auto written = start_.write_at(start_bytes_, fitting)) {
      start_bytes_ += fitting.size();
    } else {
      start_bytes_ =
          std::clamp(start_.size().value_or(0), start_bytes_, start_bytes_ + fitting.size());
      note_fault(written.error());
    }
    const std::size_t taken = start_bytes_ - position_.offset;
    advance(bytes.substr(0, taken));
    bytes.remove_prefix(taken);
    if (bytes.empty()) return;
    begin_dropping();
  }
  append_to_end(bytes);
}

void LogWriter::finish() {
  last_part_.close();
  // Parts that cannot be joined stay where they are, and readers still find them.
  if (const auto joined = join_parts(); !joined && fault_.empty()) fault_ = joined.error().message;
  start_.close();
}

std::uint64_t LogWriter::kept_bytes() const {
  std::uint64_t kept = start_bytes_;
  for (const Part& part : parts_) kept += part.size;
  return kept;
}

std::uint64_t LogWriter::part_bytes() const {
  return even(std::max(cap_ / parts_in_cap, std::min(min_part_bytes, cap_ / 4)));
}

// While a part is joined it is on disk twice. A cap too small for that is never joined.
std::uint64_t LogWriter::room() const {
  return cap_ < 3 * join_bytes ? cap_ : cap_ - part_bytes() - join_bytes;
}

std::uint64_t LogWriter::start_share() const {
  return even(room() / 3);
}

void LogWriter::advance(std::string_view bytes) {
  position_.offset += bytes.size();
  position_.newlines += output::count_newlines(transcoder_.feed(bytes));
}

// The start gives way to the end from now on. Its last bytes move over at once: an output just
// over the cap would otherwise have next to no end.
void LogWriter::begin_dropping() {
  dropping_ = true;
  const std::uint64_t wanted = std::min({start_bytes_, max_carried_bytes, room() - start_share()});
  const std::uint64_t from = even(start_bytes_ - wanted);
  std::string carried(start_bytes_ - from, '\0');
  if (from < start_share() || start_.read_at(from, carried) != carried.size() || !cut_start(from))
    return;
  transcoder_ = output::Transcoder(transcoder_.encoding());
  position_.newlines -= output::count_newlines(output::Transcoder(transcoder_).feed(carried));
  position_.offset = from;
  append_to_end(carried);
}

void LogWriter::append_to_end(std::string_view bytes) {
  while (!bytes.empty()) {
    if (last_part_ && parts_.back().size >= part_bytes()) last_part_.close();
    const std::uint64_t end_room = room() - start_share();
    std::uint64_t size = part_bytes() - (last_part_ ? parts_.back().size : 0);
    bool keep = size > 0;
    if (!keep) {
      size = bytes.size();
    } else if (bytes.size() > end_room + 1) {
      size = bytes.size() - end_room;  // the rest of this very write would push it out
      keep = false;
    } else if (!last_part_ && position_.offset % 2 == 1) {
      size = 1;
      keep = false;
    }
    const auto piece = bytes.substr(0, size);
    if (!keep) {
      last_part_.close();
    } else if (const auto written = write_to_part(piece); !written) {
      const std::uint64_t cap_before = cap_;
      note_fault(written.error());
      if (cap_ < cap_before) continue;
      last_part_.close();
    }
    advance(piece);
    bytes.remove_prefix(piece.size());
  }
}

Result<> LogWriter::write_to_part(std::string_view bytes) {
  if (!parts_.empty() && parts_.back().position.offset + parts_.back().size != position_.offset) {
    while (!parts_.empty()) drop_oldest_part();
  }
  make_room(bytes.size());
  if (!last_part_) {
    auto file = os::File::open(log_part_path(folder_, position_), os::File::Mode::Overwrite);
    if (!file) return fail(file.error());
    last_part_ = std::move(*file);
    parts_.push_back({position_});
  }
  auto written = last_part_.write_at(parts_.back().size, bytes);
  if (written) {
    parts_.back().size += bytes.size();
  } else {
    (void)last_part_.truncate(parts_.back().size);
  }
  return written;
}

void LogWriter::make_room(std::uint64_t bytes) {
  while (kept_bytes() + bytes > room()) {
    if (start_bytes_ > start_share()) {
      const std::uint64_t step =
          std::min(start_bytes_, kept_bytes() + bytes - room() + part_bytes() / 4);
      if (cut_start(std::max(start_share(), even(start_bytes_ - step)))) continue;
    }
    if (parts_.empty()) return;
    drop_oldest_part();
  }
}

bool LogWriter::cut_start(std::uint64_t size) {
  if (!start_.truncate(size)) return false;
  start_bytes_ = size;
  return true;
}

void LogWriter::drop_oldest_part() {
  if (parts_.size() == 1) last_part_.close();
  (void)os::remove_file(log_part_path(folder_, parts_.front().position));
  parts_.erase(parts_.begin());
}

// A full disk becomes a lower cap. So the end of the output is still kept, and some room goes back
// to the command and to the run's outcome.
void LogWriter::note_fault(const Error& error) {
  if (fault_.empty()) fault_ = error.message;
  cap_ = std::min(cap_, std::max(kept_bytes() / 4 * 3, min_cap_on_full_disk));
}

Result<> LogWriter::join_parts() {
  if (parts_.empty() || room() == cap_) return {};
  const LogPosition end = parts_.front().position;
  const std::string mark =
      end.offset == start_bytes_
          ? ""
          : output::encode('\n' + log_gap_mark(end.offset - start_bytes_, end.newlines + 1) + '\n',
                           transcoder_.encoding());
  std::uint64_t position = start_bytes_ + mark.size();
  PALMS_TRY(os::replace_file(log_join_path(folder_), log_join_text({start_bytes_, position, end})));
  PALMS_TRY(start_.write_at(start_bytes_, mark));
  for (const Part& part : parts_) {
    const std::string path = log_part_path(folder_, part.position);
    PALMS_TRY(copy_log_part(path, part.size, start_, position));
    PALMS_TRY(os::remove_file(path));
    position += part.size;
  }
  return {};
}

}  // namespace palms::store
