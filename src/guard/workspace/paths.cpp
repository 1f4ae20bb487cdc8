#include "guard/workspace/paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::guard {

RootAndNames split_at_root(std::string_view path) {
  auto root = os::is_absolute(path) ? os::join(path, "/") : "";
  path.remove_prefix(std::min(root.size(), path.size()));
  return {std::move(root), split(path, '/')};
}

std::string resolve_path(const std::string& folder, const std::string& path) {
  const auto whole = os::join(folder, path);
  if (auto real = os::real_path(whole)) return std::move(*real);
  auto [resolved, names] = split_at_root(whole);
  for (const auto name : names) {
    if (name.empty() || name == ".") continue;
    if (name == "..") {
      resolved = os::parent_of(resolved);
      continue;
    }
    resolved = os::join(resolved, name);
    resolved = os::real_path(resolved).value_or(resolved);
  }
  return resolved;
}

std::string resolve_entry(const std::string& folder, std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  const auto whole = os::join(folder, path);
  const auto name = os::file_name_of(whole);
  if (name == "." || name == "..") return resolve_path(whole, ".");
  return os::join(resolve_path(os::parent_of(whole), "."), name);
}

bool is_inside(std::string_view workspace, std::string_view path) {
  return !workspace.empty() && path.size() > workspace.size() && path.starts_with(workspace) &&
         (workspace.ends_with('/') || path[workspace.size()] == '/');
}

std::string relative_to(std::string_view workspace, std::string_view path) {
  if (is_inside(workspace, path))
    path.remove_prefix(workspace.size() + (workspace.ends_with('/') ? 0 : 1));
  return std::string(path);
}

std::string name_some(const std::vector<std::string>& paths) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> names;
  for (std::size_t at = 0; at < std::min(paths.size(), most_named); ++at)
    names.push_back(one_line(paths[at], 100));
  const auto more = paths.size() - names.size();
  return fmt::format("{}{}", fmt::join(names, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

}  // namespace palms::guard
