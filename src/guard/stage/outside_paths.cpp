#include "guard/stage/outside_paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "guard/workspace/paths.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/system.hpp"

namespace palms::guard {
namespace {

bool mentions_folder(std::string_view text, const std::string& folder) {
  constexpr std::string_view path_ends = "/ \t\r\n\"'`;:,)|&<>";
  for (auto at = text.find(folder); at != std::string_view::npos; at = text.find(folder, at + 1)) {
    const auto end = at + folder.size();
    if (end == text.size() || path_ends.find(text[end]) != std::string_view::npos) return true;
  }
  return false;
}

bool names_workspace(const task::Contract& contract, const std::string& workspace) {
  auto text = task::command_line(contract) + "\n" + contract.stdin_text;
  for (const auto& [name, value] : contract.env) text += "\n" + value.value_or("");
  std::vector<std::string> spellings{workspace};
  if (const auto pwd = os::variable("PWD"); os::real_path(pwd) == workspace)
    spellings.push_back(pwd);
  if (const auto home = resolve_path(os::home_folder(), "."); is_inside(home, workspace)) {
    for (const auto* start : {"~", "$HOME", "${HOME}"})
      spellings.push_back(os::join(start, relative_to(home, workspace)));
  }
  return std::ranges::any_of(spellings,
                             [&](const auto& folder) { return mentions_folder(text, folder); });
}

}  // namespace

std::vector<std::string> outside_path_warnings(const std::string& workspace,
                                               const task::Contract& contract,
                                               const Entries& entries) {
  std::vector<std::string> warnings;
  if (names_workspace(contract, workspace)) {
    warnings.emplace_back(
        "the command names the workspace's own path, and writes by absolute path are not staged; "
        "use relative paths");
  }
  std::vector<std::string> links;
  for (const auto& [path, entry] : entries) {
    if (entry.kind != Entry::Kind::Link) continue;
    if (is_inside(resolve_path(workspace, path), workspace)) links.push_back(path);
  }
  if (links.empty()) return warnings;
  warnings.push_back(
      fmt::format("writes through a link to a folder above the workspace are not staged: {}",
                  name_some(links)));
  return warnings;
}

}  // namespace palms::guard
