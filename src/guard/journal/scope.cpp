#include "guard/journal/scope.hpp"

#include <algorithm>
#include <vector>

#include "base/hash.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::guard {
namespace {

std::string flag_folder(const store::Home& home) {
  return os::join(home.state, "guarded");
}

std::vector<std::string> flags_of(const store::Home& home, const Scope& scope) {
  std::vector<std::string> flags;
  if (!scope.workspace.empty())
    flags.push_back(os::join(flag_folder(home), "workspace-" + hash_of(scope.workspace)));
  if (!scope.caller.empty())
    flags.push_back(os::join(flag_folder(home), "caller-" + hash_of(scope.caller)));
  return flags;
}

}  // namespace

bool has_business(const store::Home& home, const Scope& scope) {
  return std::ranges::any_of(flags_of(home, scope), os::exists);
}

bool has_any_business(const store::Home& home) {
  return os::exists(flag_folder(home));
}

Result<> open_business(const store::Home& home, const Scope& scope) {
  for (const auto& flag : flags_of(home, scope)) {
    if (os::exists(flag)) continue;
    PALMS_TRY(os::make_folders(os::parent_of(flag)));
    PALMS_TRY(os::write_file(flag, ""));
  }
  return {};
}

void close_business(const store::Home& home, const Scope& scope) {
  for (const auto& flag : flags_of(home, scope)) (void)os::remove_file(flag);
  (void)os::remove_folder(flag_folder(home));
}

void close_all_business(const store::Home& home) {
  (void)os::remove_tree(flag_folder(home));
}

PathBounds bounds_of(const std::string& workspace) {
  if (workspace.empty()) return {};
  const auto stem =
      workspace.ends_with('/') ? workspace.substr(0, workspace.size() - 1) : workspace;
  return {stem + '/', stem + static_cast<char>('/' + 1)};
}

}  // namespace palms::guard
