// Paths are UTF-8 (or raw bytes on POSIX) in plain strings, with "/" between parts on every system.
// Nothing here touches the disk.
#pragma once

#include <string>
#include <string_view>

namespace palms::os {

bool is_absolute(std::string_view path);

// `name` inside `folder`, or `name` itself when it is absolute.
std::string join(std::string_view folder, std::string_view name);

// The parent of a root is that root; the parent of a bare name is ".".
std::string parent_of(std::string_view path);
std::string_view file_name_of(std::string_view path);

// As the system and its libraries take it, at any length. On POSIX this changes nothing.
std::string to_native(std::string path);
// The way back, with "/" between the parts.
std::string from_native(std::string path);

// The form in which resolved paths are compared: equal where this system takes them for one file.
std::string comparable(std::string_view path);

}  // namespace palms::os
