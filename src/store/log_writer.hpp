// Writes a run's masked output to disk, keeping its start and its end within a cap.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "os/file.hpp"

namespace palms::store {

// The file that `log.path` names. Until the cap is reached it holds the whole output, as it came.
std::string log_path(const std::string& run_folder);

class LogWriter {
 public:
  LogWriter(std::string run_folder, std::uint64_t max_bytes);

  // Never fails: what the disk refuses counts as dropped. A reader sees the bytes on return.
  void append(std::string_view bytes);
  // Called once, after the last append.
  void finish();

  std::uint64_t bytes() const;  // all that was appended, kept or not
  std::uint64_t dropped_bytes() const;
  // Why the disk refused a write; empty when it never did.
  const std::string& fault() const;

 private:
  os::File file_;
  std::uint64_t max_bytes_;
  std::uint64_t bytes_ = 0;
  std::uint64_t kept_ = 0;
  std::string fault_;
};

}  // namespace palms::store
