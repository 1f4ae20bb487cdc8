// Reads the bytes of a log as it stood when it was opened, also while its keeper writes on.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "os/file.hpp"
#include "output/encoding.hpp"
#include "store/log/layout.hpp"

namespace palms::store {

class LogReader {
 public:
  // Kept bytes that follow each other in one file.
  struct Stretch {
    LogPosition position;
    std::uint64_t size = 0;
    std::shared_ptr<const os::File> file;
    std::uint64_t in_file = 0;
    bool is_start = false;

    std::uint64_t end() const { return position.offset + size; }
  };

  // Gets bytes and their offset in the output, which jumps at a gap. Returns whether to go on.
  using OnBytes = std::function<bool(std::uint64_t offset, std::string_view bytes)>;

  // A run that has no log yet has an empty one.
  static Result<LogReader> open(const std::string& run_folder);

  // In order of offset. Neighbours may overlap.
  const std::vector<Stretch>& stretches() const { return stretches_; }

  output::Encoding encoding() const { return encoding_; }

  // Gives every kept byte from `offset` on, in blocks.
  Result<> read(std::uint64_t offset, const OnBytes& on_bytes) const;

  // For an offset to which `read` has jumped.
  LogPosition position_after_gap(std::uint64_t offset) const;

 private:
  Result<> open_start();
  Result<bool> open_parts();
  std::uint64_t kept_of_start(const os::File& start) const;

  std::string folder_;
  std::vector<Stretch> stretches_;
  output::Encoding encoding_ = output::Encoding::Utf8;
};

}  // namespace palms::store
