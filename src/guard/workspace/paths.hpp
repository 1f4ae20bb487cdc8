// Paths as the guard resolves, compares and names them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace palms::guard {

struct RootAndNames {
  std::string root;  // "/", a drive or a network share; empty for a relative path
  std::vector<std::string_view> names;
};
RootAndNames split_at_root(std::string_view path);

// `path` made absolute from `folder`, with links resolved as far as it exists.
std::string resolve_path(const std::string& folder, const std::string& path);
// As resolve_path, but where the last part is a link, it means that link.
std::string resolve_entry(const std::string& folder, std::string_view path);

// Both take resolved paths. A path outside `workspace` stays as it is.
bool is_inside(std::string_view workspace, std::string_view path);
std::string relative_to(std::string_view workspace, std::string_view path);

// "a.py, b.py, c.py, d.py, e.py and 7 more", on one line whatever the names hold.
std::string name_some(const std::vector<std::string>& paths);

}  // namespace palms::guard
