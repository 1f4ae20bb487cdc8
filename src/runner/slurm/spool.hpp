// Carries one start's masked output from the node to the keeper, in a few files of bounded size.
// Each is named by the offset of its first byte, and the reader removes what it has read. Both
// sides open a file afresh each time, since only that makes NFS pass the bytes on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runner/slurm/job_folder.hpp"

namespace palms::runner::slurm {

class SpoolWriter {
 public:
  // The files hold at most `max_bytes` together, or 1 MiB if that is more.
  SpoolWriter(JobFolder folder, std::int64_t start, std::uint64_t max_bytes);

  // Where there is no room, this drops the oldest file but the first.
  void write(std::string_view bytes);
  // Whether more output could soon make write() drop something.
  bool is_full() const;
  std::uint64_t bytes() const { return offset_; }

 private:
  void begin_file();

  JobFolder folder_;
  std::string prefix_;
  std::uint64_t file_bytes_;
  std::uint64_t offset_ = 0;
  std::optional<std::uint64_t> file_offset_;
};

class SpoolReader {
 public:
  SpoolReader(JobFolder folder, std::int64_t start);

  // The next piece, or nothing for now. A line stands for any bytes that were dropped.
  std::string read();
  std::uint64_t offset() const { return offset_; }
  std::uint64_t dropped_bytes() const { return dropped_bytes_; }

 private:
  std::string read_from(std::uint64_t file_offset);

  JobFolder folder_;
  std::string prefix_;
  std::uint64_t offset_ = 0;
  std::uint64_t dropped_bytes_ = 0;
};

}  // namespace palms::runner::slurm
