#include "guard/stage/seal.hpp"

#include <fmt/format.h>

#include <utility>

#include "guard/stage/copy.hpp"
#include "guard/stage/listing.hpp"
#include "guard/workspace/paths.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::guard {
namespace {

// How many times the limits of a copy it may grow to.
constexpr std::uint64_t most_growth = 5;
constexpr std::size_t compared_at_once = std::size_t{64} << 10;

Result<bool> have_same_bytes(const std::string& one, const std::string& other) {
  const auto left = os::File::open(one, os::File::Mode::Read);
  const auto right = os::File::open(other, os::File::Mode::Read);
  if (!left || !right) return fail(left ? right.error() : left.error());
  std::string ours(compared_at_once, '\0');
  std::string theirs(compared_at_once, '\0');
  for (;;) {
    const auto count = left->read(ours);
    const auto other_count = right->read(theirs);
    if (!count || !other_count) return fail(count ? other_count.error() : count.error());
    if (ours.compare(0, *count, theirs, 0, *other_count) != 0) return false;
    if (*count == 0) return true;
  }
}

Result<bool> is_untouched(const StageFolder& stage, const Change& change) {
  const auto& base = change.base;
  const auto& staged = change.staged;
  if (base.kind != staged.kind || base.mode != staged.mode || base.size != staged.size)
    return false;
  if (base.kind != Entry::Kind::File) return base.target_in_copy == staged.target;
  return have_same_bytes(os::join(stage.base(), change.path), os::join(stage.copy(), change.path));
}

// A link into the copy would dangle once that is gone.
std::string target_in_workspace(const StageFolder& stage, const std::string& target) {
  const auto copy = stage.copy();
  if (target != copy && !is_inside(copy, target)) return target;
  return stage.workspace() + target.substr(copy.size());
}

Result<Changes> find_changes(const StageFolder& stage, const Entries& before,
                             const Entries& after) {
  Changes all;
  for (const auto& [path, entry] : before) all[path].base = entry;
  for (const auto& [path, entry] : after) all[path].staged = entry;
  Changes changes;
  for (auto& [path, change] : all) {
    change.path = path;
    const auto untouched = is_untouched(stage, change);
    if (!untouched) return fail(untouched.error());
    change.staged.target = target_in_workspace(stage, change.staged.target);
    if (!*untouched) changes.emplace(path, std::move(change));
  }
  for (auto& [path, change] : changes) {
    const bool comes_or_goes =
        change.base.kind == Entry::Kind::Absent || change.staged.kind == Entry::Kind::Absent;
    change.implied = comes_or_goes && has_path_inside(changes, path);
  }
  return changes;
}

void keep_only_changes(const std::string& root, const std::string& folder, const Changes& changes) {
  const auto names = os::names_in(os::join(root, folder));
  for (const auto& name : names.value_or(std::vector<std::string>())) {
    const auto path = os::join(folder, name);
    if (!changes.contains(path) && !has_path_inside(changes, path)) {
      (void)os::remove_tree(os::join(root, path));
    } else if (entry_at(os::join(root, path)).value_or(Entry()).kind == Entry::Kind::Folder) {
      keep_only_changes(root, path, changes);
    }
  }
}

Result<Listing> list_copy(const StageFolder& stage, const StageOrigin& origin) {
  if (entry_at(stage.copy()).value_or(Entry()).kind != Entry::Kind::Folder)
    return fail(Errc::Damaged, "the copy itself has been removed");
  PALMS_TRY(os::set_permissions(stage.copy(), 0700));
  ListingOptions options{.root = stage.copy(),
                         .is_copy = true,
                         .outer_rules = origin.outer_rules,
                         .skipped = origin.shared,
                         .max_files = max_stage_files * most_growth,
                         .max_bytes = max_stage_bytes * most_growth};
  for (const auto& [path, entry] : origin.entries) options.kept.insert(path);
  auto found = list_tree(std::move(options));
  if (found || found.error().code != Errc::BadInput) return found;
  return fail(Errc::BadInput, fmt::format("the copy has grown to {}", found.error().message));
}

}  // namespace

Result<std::vector<std::string>> seal(const StageFolder& stage) {
  if (stage.is_sealed()) return {};
  const auto origin = stage.read_origin();
  if (!origin) return fail(origin.error());
  auto found = list_copy(stage, *origin);
  if (!found) return fail(found.error());
  for (const auto& path : origin->shared) {
    // Its link was replaced, so what was written there never reached the workspace.
    const auto kind = entry_at(os::join(stage.copy(), path)).value_or(Entry()).kind;
    if (kind == Entry::Kind::File || kind == Entry::Kind::Folder) found->ignored.push_back(path);
  }
  const auto changes = find_changes(stage, origin->entries, found->entries);
  if (!changes) return fail(changes.error());
  if (changes->empty()) {
    stage.remove();
  } else {
    PALMS_TRY(stage.write_changes(*changes));
    keep_only_changes(stage.base(), "", *changes);
    keep_only_changes(stage.copy(), "", *changes);
  }
  return std::move(found->ignored);
}

}  // namespace palms::guard
