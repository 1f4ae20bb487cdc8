#include "runner/slurm/spool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "os/fs.hpp"

namespace palms::runner::slurm {
namespace {

constexpr std::size_t most_spool_files = 8;
constexpr std::uint64_t least_spool_bytes = std::uint64_t{1} << 20;
constexpr std::uint64_t most_piece_bytes = std::uint64_t{1} << 20;

std::string spool_prefix(std::int64_t start) {
  return fmt::format("output.{}.", start);
}

std::string spool_path(const JobFolder& folder, std::string_view prefix, std::uint64_t offset) {
  return folder.file(fmt::format("{}{}", prefix, offset));
}

}  // namespace

SpoolWriter::SpoolWriter(JobFolder folder, std::int64_t start, std::uint64_t max_bytes)
    : folder_(std::move(folder)),
      prefix_(spool_prefix(start)),
      file_bytes_(std::max(max_bytes, least_spool_bytes) / most_spool_files) {}

void SpoolWriter::write(std::string_view bytes) {
  while (!bytes.empty()) {
    if (!file_offset_ || offset_ - *file_offset_ == file_bytes_ ||
        !os::exists(spool_path(folder_, prefix_, *file_offset_)))
      begin_file();
    const auto piece = bytes.substr(0, file_bytes_ - (offset_ - *file_offset_));
    const auto file =
        os::File::open(spool_path(folder_, prefix_, *file_offset_), os::File::Mode::Append);
    if (!file || !file->write(piece)) file_offset_.reset();
    offset_ += piece.size();
    bytes.remove_prefix(piece.size());
  }
}

void SpoolWriter::begin_file() {
  const auto offsets = folder_.numbers_after(prefix_);
  if (offsets.size() >= most_spool_files)
    (void)os::remove_file(spool_path(folder_, prefix_, static_cast<std::uint64_t>(offsets[1])));
  file_offset_ = offset_;
}

bool SpoolWriter::is_full() const {
  return folder_.numbers_after(prefix_).size() >= most_spool_files / 2;
}

SpoolReader::SpoolReader(JobFolder folder, std::int64_t start)
    : folder_(std::move(folder)), prefix_(spool_prefix(start)) {}

std::string SpoolReader::read() {
  const auto offsets = folder_.numbers_after(prefix_);
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    const auto first = static_cast<std::uint64_t>(offsets[i]);
    if (first > offset_) {
      // A listing can miss a file that is made meanwhile.
      if (auto piece = read_from(offset_); !piece.empty()) return piece;
      const auto dropped = first - std::exchange(offset_, first);
      dropped_bytes_ += dropped;
      return fmt::format("\n[{} of output did not arrive from the node]\n",
                         describe_bytes(dropped));
    }
    if (auto piece = read_from(first); !piece.empty()) return piece;
    // The writer had closed this file before it began the next.
    if (i + 1 < offsets.size()) (void)os::remove_file(spool_path(folder_, prefix_, first));
  }
  return {};
}

std::string SpoolReader::read_from(std::uint64_t file_offset) {
  const auto file = os::File::open(spool_path(folder_, prefix_, file_offset), os::File::Mode::Read);
  const auto size = file ? file->size().value_or(0) : 0;
  const auto at = offset_ - file_offset;
  if (size <= at) return {};
  std::string piece(std::min(size - at, most_piece_bytes), '\0');
  piece.resize(file->read_at(at, piece).value_or(0));
  offset_ += piece.size();
  return piece;
}

}  // namespace palms::runner::slurm
