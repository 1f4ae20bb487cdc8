#include "guard/claims/shell_paths.hpp"

#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "guard/workspace/glob.hpp"
#include "guard/workspace/paths.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/shell.hpp"
#include "os/system.hpp"
#include "shell/unwrap.hpp"

namespace palms::guard {
namespace {

using Paths = std::vector<std::string>;

std::optional<std::string> without_variables(const std::string& folder, const std::string& word) {
  if (word.empty()) return std::nullopt;
  const auto first = word.substr(0, word.find('/'));
  if (shell::is_listed(first, "~ $HOME ${HOME}"))
    return os::home_folder() + word.substr(first.size());
  if (shell::is_listed(first, "$PWD ${PWD}")) return folder + word.substr(first.size());
  // Some frameworks put a dollar in the names of files.
  if (word.find('$') == std::string::npos || os::exists(os::join(folder, word))) return word;
  return std::nullopt;
}

Paths matches_in(const Paths& folders, std::string_view pattern) {
  Paths found;
  for (const auto& folder : folders) {
    if (!has_wildcard(pattern)) {
      if (auto path = os::join(folder, pattern); os::exists(path)) found.push_back(std::move(path));
      continue;
    }
    for (const auto& name : os::names_in(folder).value_or(Paths())) {
      if (name.starts_with('.') && !pattern.starts_with('.')) continue;
      if (name_matches(pattern, name)) found.push_back(os::join(folder, name));
      if (found.size() >= most_paths_of_a_word) return found;
    }
  }
  return found;
}

}  // namespace

std::string ShellFolder::visit(const shell::SimpleCommand& command) {
  auto scope = command.scope;
  while (!by_scope_.contains(scope)) scope.pop_back();
  auto folder = by_scope_.at(scope);
  const auto& words = command.words;
  if (words.empty() || !shell::is_listed(words.front(), "cd pushd popd")) return folder;
  if (words.front() == "popd" || words.back() == "-") {
    by_scope_[command.scope] = previous_;
  } else if (const auto to = paths_of_word(folder, words.size() > 1 ? words.back() : "~");
             !to.empty()) {
    by_scope_[command.scope] = to.front();
  }
  previous_ = folder;
  return folder;
}

std::vector<std::string> paths_of_word(const std::string& folder, const std::string& word) {
  const auto plain = without_variables(folder, os::path_from_shell(word));
  if (!plain) return {};
  const auto literal = os::join(folder, *plain);
  if (!has_wildcard(*plain) || os::exists(literal)) return {literal};
  const auto [root, parts] = split_at_root(*plain);
  Paths found{root.empty() ? folder : root};
  for (const auto part : parts) {
    if (!part.empty()) found = matches_in(found, part);
  }
  return found.empty() ? Paths{literal} : found;
}

}  // namespace palms::guard
