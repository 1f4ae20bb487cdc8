// The rules of Windows paths, as text alone, so that they are tested on every system. Each function
// takes both separators, and each new path has "/".
#pragma once

#include <string>
#include <string_view>

namespace palms::os::windows {

// With a drive and a root, or on a share. "/a" and "C:a" depend on the current folder.
bool is_absolute(std::string_view path);
std::string join(std::string_view folder, std::string_view name);
std::string parent_of(std::string_view path);
std::string_view file_name_of(std::string_view path);

// Without a "\\?\" prefix, and with the drive letter in upper case.
std::string plain_path(std::string_view path);
// The "\\?\" form of a path that is absolute and has no "." or ".." in it.
std::string extended_path(std::string_view path);

// Git Bash writes "C:/a" as "/c/a". Any other path stays as it is.
std::string from_git_bash(std::string_view path);

// In lower case, with its dot. Dots and spaces at the end do not count, as when a file is opened.
std::string extension_of(std::string_view path);

}  // namespace palms::os::windows
