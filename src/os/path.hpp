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

}  // namespace palms::os
