#include "os/windows_paths.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace palms::os::windows {
namespace {

constexpr std::string_view path_separators = "/\\";

bool separator_at(std::string_view path, std::size_t place) {
  return place < path.size() && (path[place] == '/' || path[place] == '\\');
}

bool has_drive(std::string_view path) {
  if (path.size() < 2 || path[1] != ':') return false;
  return (path[0] >= 'a' && path[0] <= 'z') || (path[0] >= 'A' && path[0] <= 'Z');
}

// "C:" or "//server/share" of a plain path; empty when it has neither.
std::string_view volume_of(std::string_view path) {
  if (has_drive(path)) return path.substr(0, 2);
  if (!path.starts_with("//")) return {};
  const auto server_end = path.find('/', 2);
  if (server_end == std::string_view::npos) return path;
  return path.substr(0, path.find('/', server_end + 1));
}

}  // namespace

bool is_absolute(std::string_view path) {
  return has_drive(path) ? separator_at(path, 2) : separator_at(path, 0) && separator_at(path, 1);
}

std::string join(std::string_view folder, std::string_view name) {
  auto rest = plain_path(name);
  if (is_absolute(rest) || folder.empty()) return rest;
  auto base = plain_path(folder);
  if (rest.starts_with('/')) return std::string(volume_of(base)).append(rest);
  if (has_drive(rest)) {
    if (volume_of(rest) != volume_of(base)) return rest.insert(2, "/");
    rest.erase(0, 2);
  }
  return base.append(base.ends_with('/') ? "" : "/").append(rest);
}

std::string parent_of(std::string_view path) {
  const auto plain = plain_path(path);
  const auto volume = volume_of(plain);
  auto rest = std::string_view(plain).substr(volume.size());
  while (rest.size() > 1 && rest.ends_with('/')) rest.remove_suffix(1);
  const auto slash = rest.rfind('/');
  if (slash == std::string_view::npos) return volume.empty() ? "." : std::string(volume);
  return std::string(volume).append(rest.substr(0, slash == 0 ? 1 : slash));
}

std::string_view file_name_of(std::string_view path) {
  if (has_drive(path)) path.remove_prefix(2);
  return path.substr(path.find_last_of(path_separators) + 1);
}

std::string plain_path(std::string_view path) {
  std::string plain(path);
  std::ranges::replace(plain, '\\', '/');
  if (plain.starts_with("//?/UNC/")) {
    plain.erase(2, 6);
  } else if (plain.starts_with("//?/") && has_drive(std::string_view(plain).substr(4))) {
    plain.erase(0, 4);
  }
  if (has_drive(plain) && plain[0] >= 'a') plain[0] = static_cast<char>(plain[0] - 'a' + 'A');
  return plain;
}

std::string extended_path(std::string_view path) {
  auto extended = plain_path(path);
  if (has_drive(extended)) {
    extended.insert(0, "//?/");
  } else if (!extended.starts_with("//?/") && !extended.starts_with("//./")) {
    extended.insert(2, "?/UNC/");
  }
  std::ranges::replace(extended, '/', '\\');
  return extended;
}

std::string extension_of(std::string_view path) {
  auto name = file_name_of(path);
  name = name.substr(0, name.find_last_not_of(". ") + 1);
  const auto dot = name.rfind('.');
  return dot == std::string_view::npos ? std::string() : lower_ascii(name.substr(dot));
}

std::string from_git_bash(std::string_view path) {
  const bool one_letter =
      path.starts_with('/') && (path.size() == 2 || (path.size() > 2 && path[2] == '/'));
  if (!one_letter) return std::string(path);
  const auto root = std::string(1, path[1]) + ":/";
  if (!is_absolute(root)) return std::string(path);
  return plain_path(root).append(path.substr(path.size() == 2 ? 2 : 3));
}

}  // namespace palms::os::windows
