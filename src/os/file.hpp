// Open files. Every call blocks, and no descriptor is inherited by a child.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/result.hpp"

namespace palms::os {

// Owns one descriptor: a file, or an end of a pipe or socket.
class File {
 public:
  enum class Mode {
    Read,
    Update,     // read and write; created when absent
    Overwrite,  // read and write; created or emptied
    CreateNew,  // read and write; Errc::Exists when present
    Append,     // created when absent
  };

  // A file that this creates is private to the user unless `permissions` says otherwise.
  static Result<File> open(const std::string& path, Mode mode, int permissions = 0600);

  File() = default;
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(other.release()) {}
  File& operator=(File&& other) noexcept;
  ~File() { close(); }

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  int release() { return std::exchange(descriptor_, -1); }
  void close();

  // Both return 0 at the end.
  Result<std::size_t> read(std::span<char> buffer) const;
  Result<std::size_t> read_at(std::uint64_t offset, std::span<char> buffer) const;
  // Reads to the end, and fails with Errc::BadInput as soon as there is more than `max_bytes`.
  Result<std::string> read_all(std::size_t max_bytes) const;

  // Both write all of `bytes` or fail; a failure may leave a part of them written.
  Result<> write(std::string_view bytes) const;
  Result<> write_at(std::uint64_t offset, std::string_view bytes) const;

  Result<std::uint64_t> size() const;
  Result<> truncate(std::uint64_t size) const;
  Result<> sync() const;

 private:
  int descriptor_ = -1;
};

}  // namespace palms::os
