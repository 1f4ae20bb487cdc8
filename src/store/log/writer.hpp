// Writes a run's masked output to disk, keeping its start and its end within a cap. The log's
// files never hold more than the cap together, also while they are rearranged.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "os/file.hpp"
#include "output/encoding.hpp"
#include "store/log/layout.hpp"

namespace palms::store {

class LogWriter {
 public:
  LogWriter(std::string run_folder, std::uint64_t max_bytes);

  // Never fails: what the disk refuses counts as dropped. A reader sees the bytes on return.
  void append(std::string_view bytes);
  // Called once, after the last append. Leaves one file that reads from start to end.
  void finish();

  std::uint64_t bytes() const { return position_.offset; }  // all that was appended, kept or not
  std::uint64_t dropped_bytes() const { return bytes() - kept_bytes(); }
  // Why the disk refused a write; empty when it never did.
  const std::string& fault() const { return fault_; }

 private:
  struct Part {
    LogPosition position;
    std::uint64_t size = 0;
  };

  std::uint64_t kept_bytes() const;
  std::uint64_t part_bytes() const;
  std::uint64_t room() const;
  std::uint64_t start_share() const;
  void advance(std::string_view bytes);
  void begin_dropping();
  void append_to_end(std::string_view bytes);
  Result<> write_to_part(std::string_view bytes);
  void make_room(std::uint64_t bytes);
  bool cut_start(std::uint64_t size);
  void drop_oldest_part();
  void note_fault(const Error& error);
  Result<> join_parts();

  std::string folder_;
  std::uint64_t cap_;  // lowered when the disk is full
  LogPosition position_;
  output::Transcoder transcoder_;
  os::File start_;
  std::uint64_t start_bytes_ = 0;
  bool dropping_ = false;
  std::vector<Part> parts_;  // the end, with no gap between them
  os::File last_part_;
  std::string fault_;
};

}  // namespace palms::store
