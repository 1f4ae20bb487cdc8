#include "os/path.hpp"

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

}  // namespace palms::os
