// What the system can tell of who uses a file. Only Linux tells anything.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "base/result.hpp"

namespace palms::os {

// As read_file, but where the system allows, it leaves the time of the last access as it is.
Result<std::string> read_file_unnoticed(const std::string& path, std::size_t max_bytes);

// True only when it is certain that nobody has read the file since it had this time of last
// change, in nanoseconds.
bool is_unread_since(const std::string& path, std::int64_t modified);

// True only when a process of this user is seen to have it open for writing.
bool is_open_for_writing(const std::string& path);

}  // namespace palms::os
