#include "os/native_path.hpp"

#include <algorithm>

#include "os/windows/win32.hpp"
#include "os/windows_paths.hpp"

namespace palms::os {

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

}  // namespace palms::os
