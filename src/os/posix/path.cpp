#include "os/path.hpp"

namespace palms::os {

bool is_absolute(std::string_view path) {
  return path.starts_with('/');
}

std::string join(std::string_view folder, std::string_view name) {
  if (is_absolute(name) || folder.empty()) return std::string(name);
  return std::string(folder).append(folder.ends_with('/') ? "" : "/").append(name);
}

std::string parent_of(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  const auto slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, slash == 0 ? 1 : slash));
}

std::string_view file_name_of(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string to_native(std::string path) {
  return path;
}

std::string from_native(std::string path) {
  return path;
}

}  // namespace palms::os
