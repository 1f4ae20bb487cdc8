#include "os/path.hpp"

#include <algorithm>
#include "os/windows/win32.hpp"
#include "os/windows_paths.hpp"

namespace palms::os {

bool is_absolute(std::string_view path) {
  return windows::is_absolute(path);
}

std::string join(std::string_view folder, std::string_view name) {
  return windows::join(folder, name);
}

std::string parent_of(std::string_view path) {
  return windows::parent_of(path);
}

std::string_view file_name_of(std::string_view path) {
  return windows::file_name_of(path);
}

std::string to_native(std::string path) {
  // MAX_PATH, less the room that a folder must leave for a name, and SQLite for its endings.
  constexpr std::size_t longest_plain_path = 240;
  if (path.size() > longest_plain_path) return windows::extended_path(full_path(path));
  std::ranges::replace(path, '/', '\\');
  return path;
}

std::string from_native(std::string path) {
  return windows::plain_path(path);
}

std::string comparable(std::string_view path) {
  auto wide = to_wide(path);
  CharLowerBuffW(wide.data(), static_cast<DWORD>(wide.size()));
  return from_wide(wide);
}

}  // namespace palms::os
