#include "guard/stage/copy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "guard/stage/listing.hpp"
#include "guard/stage/outside_paths.hpp"
#include "guard/workspace/paths.hpp"
#include "guard/workspace/scanner.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::guard {
namespace {

constexpr std::size_t most_batched_entries = 200;
constexpr std::uint64_t most_bytes_a_batch = std::uint64_t{16} << 20;

tl::unexpected<Error> bad_share(const std::string& written, std::string_view why) {
  return fail(Errc::BadInput, fmt::format("guard.share: \"{}\" {}", one_line(written, 200), why));
}

Result<> find_shares(const std::string& workspace, const task::Contract& contract, CopyPlan& plan) {
  std::set<std::string> found;
  for (const auto& written : contract.guard.share) {
    auto place = resolve_entry(contract.cwd, written);
    if (!os::exists(place)) place = resolve_entry(workspace, written);
    if (!is_inside(workspace, place))
      return bad_share(written, "is not inside the workspace; name an ignored path in it");
    if (os::exists(place)) {
      found.insert(relative_to(workspace, place));
    } else {
      plan.warnings.push_back(fmt::format("guard.share: {} does not exist, so it is not shared",
                                          one_line(written, 200)));
    }
  }
  auto& shared = plan.origin.shared;
  for (const auto& path : found) {
    if (std::ranges::none_of(shared, [&](const auto& outer) { return is_inside(outer, path); }))
      shared.insert(path);
  }
  return {};
}

// A shared path takes the place of what the copy has there, which may only be empty folders.
Result<> make_room_for_shares(StageOrigin& origin) {
  auto& entries = origin.entries;
  for (const auto& path : origin.shared) {
    bool held_a_file = false;
    std::erase_if(entries, [&](const auto& listed) {
      const bool covered = listed.first == path || is_inside(path, listed.first);
      held_a_file = held_a_file || (covered && listed.second.kind != Entry::Kind::Folder);
      return covered;
    });
    if (held_a_file)
      return bad_share(path,
                       "is not ignored, and is in the stage already; remove it from the list");
    for (auto folder = os::parent_of(path); folder != "."; folder = os::parent_of(folder))
      entries.try_emplace(folder, Entry{.kind = Entry::Kind::Folder, .mode = 0755});
  }
  return {};
}

Result<CopyPlan> plan_copy(const store::Home& home, const std::string& workspace,
                           const task::Contract& contract) {
  const auto cwd = os::real_path(contract.cwd);
  if (!cwd) return fail(cwd.error());
  CopyPlan plan{.origin = {.outer_rules = outer_rules_of(workspace)},
                .cwd = *cwd == workspace ? "" : relative_to(workspace, *cwd)};
  PALMS_TRY(find_shares(workspace, contract, plan));
  ListingOptions options{.root = workspace,
                         .outer_rules = plan.origin.outer_rules,
                         .max_files = max_stage_files,
                         .max_bytes = max_stage_bytes};
  // Without a repository there may be no rules, and to share a path is to say that it is ignored.
  if (!os::exists(os::join(workspace, ".git"))) options.skipped = plan.origin.shared;
  options.skipped.insert(relative_to(workspace, resolve_path(home.state, ".")));
  auto found = list_tree(std::move(options));
  if (!found && found.error().code == Errc::BadInput) {
    return fail(Errc::BadInput,
                fmt::format("the workspace {} is too large for a stage: it has {} that are not "
                            "ignored; ignore some in .gitignore, or use guard.mode \"journal\"",
                            workspace, found.error().message));
  }
  if (!found) return fail(found.error());
  plan.origin.entries = std::move(found->entries);
  plan.unreadable = std::move(found->unreadable);
  PALMS_TRY(make_room_for_shares(plan.origin));
  if (plan.cwd.empty() || plan.origin.entries.contains(plan.cwd)) return plan;
  return fail(Errc::BadInput, fmt::format("cwd {} is ignored or shared, so it is not part of a "
                                          "stage; use another folder, or guard.mode \"journal\"",
                                          *cwd));
}

bool stays_inside(const std::string& path, const std::string& target) {
  auto depth = std::ranges::count(path, '/');
  for (const auto part : split(target, '/')) {
    if (part == ".." && --depth < 0) return false;
    if (part != ".." && part != "." && !part.empty()) ++depth;
  }
  return !os::is_absolute(target);
}

// What the link at `path` must hold in the copy, to lead to the same place or to its copy.
std::string target_in_copy(const StageFolder& stage, const std::string& path,
                           const std::string& target) {
  if (stays_inside(path, target)) return target;
  const auto& workspace = stage.workspace();
  const auto folder = os::parent_of(os::join(workspace, path));
  const auto reached = resolve_path(folder, target);
  if (reached == workspace) return stage.copy();
  if (is_inside(workspace, reached)) return os::join(stage.copy(), relative_to(workspace, reached));
  return os::is_absolute(target) ? target : reached;
}

// The copy is made from the base, so that the two are alike even while the user edits.
Result<> copy_entry(const StageFolder& stage, const std::string& path, Entry& entry) {
  const auto base = os::join(stage.base(), path);
  const auto copy = os::join(stage.copy(), path);
  if (entry.kind == Entry::Kind::Link) {
    entry.target_in_copy = target_in_copy(stage, path, entry.target);
    return os::make_link(entry.target_in_copy, copy);
  }
  if (entry.kind == Entry::Kind::Folder) {
    PALMS_TRY(os::make_folder(base));
    PALMS_TRY(os::make_folder(copy));
    PALMS_TRY(os::set_permissions(copy, entry.mode));
  } else {
    PALMS_TRY(os::copy_file(os::join(stage.workspace(), path), base));
    PALMS_TRY(os::copy_file(base, copy));
  }
  const auto made = entry_at(copy);
  if (!made) return fail(made.error());
  entry.mode = made->mode;
  entry.size = made->size;
  return {};
}

}  // namespace

Result<> check_stageable(const store::Home& home, const std::string& workspace,
                         const task::Contract& contract) {
  const auto plan = plan_copy(home, workspace, contract);
  if (!plan && plan.error().code == Errc::BadInput) return fail(plan.error());
  return {};
}

Copier::Copier(StageFolder stage, CopyPlan plan)
    : stage_(std::move(stage)), plan_(std::move(plan)) {}

Result<Copier> Copier::begin(const store::Home& home, StageFolder stage,
                             const task::Contract& contract) {
  auto plan = plan_copy(home, stage.workspace(), contract);
  PALMS_TRY(plan);
  for (auto& warning : outside_path_warnings(stage.workspace(), contract, plan->origin.entries))
    plan->warnings.push_back(std::move(warning));
  return Copier(std::move(stage), std::move(*plan));
}

Result<bool> Copier::advance() {
  const auto complete = copy_batch();
  if (complete) return *complete;
  stage_.remove();
  return fail(complete.error().code, "its stage could not be made: " + complete.error().message);
}

Result<bool> Copier::copy_batch() {
  if (next_.empty()) {
    PALMS_TRY(os::make_folders(stage_.base()));
    PALMS_TRY(os::make_folders(stage_.copy()));
  }
  auto& entries = plan_.origin.entries;
  std::size_t count = 0;
  std::uint64_t bytes = 0;
  for (auto at = entries.lower_bound(next_); at != entries.end();) {
    if (++count > most_batched_entries || bytes > most_bytes_a_batch) {
      next_ = at->first;
      return false;
    }
    bytes += at->second.size;
    const auto copied = copy_entry(stage_, at->first, at->second);
    const auto code = copied ? Errc::Internal : copied.error().code;
    const bool passable =
        at->second.kind == Entry::Kind::File && (code == Errc::NotFound || code == Errc::Denied);
    if (!copied && !passable) return fail(copied.error());
    if (code == Errc::Denied) plan_.unreadable.push_back(at->first);
    at = copied ? std::next(at) : entries.erase(at);
  }
  for (const auto& path : plan_.origin.shared)
    PALMS_TRY(os::make_link(os::join(stage_.workspace(), path), os::join(stage_.copy(), path)));
  PALMS_TRY(stage_.write_origin(plan_.origin));
  return true;
}

std::string Copier::cwd() const {
  return plan_.cwd.empty() ? stage_.copy() : os::join(stage_.copy(), plan_.cwd);
}

std::vector<std::string> Copier::warnings() const {
  auto warnings = plan_.warnings;
  if (!plan_.unreadable.empty())
    warnings.push_back("unreadable, so not in the stage: " + name_some(plan_.unreadable));
  return warnings;
}

}  // namespace palms::guard
