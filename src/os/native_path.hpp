// Paths as the system and its libraries take and give them. On POSIX both change nothing.
#pragma once

#include <string>

namespace palms::os {

// In a form that may have any length.
std::string to_native(std::string path);
// With "/" between its parts.
std::string from_native(std::string path);

}  // namespace palms::os
