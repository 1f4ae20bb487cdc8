// For a system that tells nothing of who uses a file. The Windows build takes this file too.
#include "os/file_use.hpp"

#include "os/fs.hpp"

namespace palms::os {

Result<std::string> read_file_unnoticed(const std::string& path, std::size_t max_bytes) {
  return read_file(path, max_bytes);
}

// This system may set the time of access late, or not at all.
bool is_unread_since(const std::string& /*path*/, std::int64_t /*modified*/) {
  return false;
}

bool is_open_for_writing(const std::string& /*path*/) {
  return false;
}

}  // namespace palms::os
