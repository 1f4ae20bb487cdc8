#include "guard/daemon/tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "os/path.hpp"

namespace palms::guard::daemon {
namespace {

constexpr std::size_t most_remembered_ignored = 4096;
constexpr std::size_t most_known_files = 500000;

std::string folder_of(const std::string& path) {
  const auto slash = path.rfind('/');
  return slash == std::string::npos ? "" : path.substr(0, slash);
}

std::string prefix_of(const std::string& folder) {
  return folder.empty() ? "" : folder + "/";
}

const std::string& key_of(const std::string& key) {
  return key;  // NOLINT(bugprone-return-const-ref-from-parameter): it is a container's element
}

const std::string& key_of(const Baseline::Files::value_type& item) {
  return item.first;
}

template <typename Sorted>
std::vector<std::string> paths_below(const Sorted& sorted, const std::string& folder) {
  const auto prefix = prefix_of(folder);
  std::vector<std::string> paths;
  for (auto at = sorted.upper_bound(prefix); at != sorted.end(); ++at) {
    if (!key_of(*at).starts_with(prefix)) break;
    paths.push_back(key_of(*at));
  }
  return paths;
}

// Adds the first part of each path after `prefix`, without visiting what is deeper.
template <typename Sorted>
void add_names(const Sorted& sorted, const std::string& prefix, std::set<std::string>& names) {
  for (auto at = sorted.upper_bound(prefix);
       at != sorted.end() && key_of(*at).starts_with(prefix);) {
    const auto& path = key_of(*at);
    const auto slash = path.find('/', prefix.size());
    names.insert(path.substr(prefix.size(), slash - prefix.size()));
    at = slash == std::string::npos ? std::next(at)
                                    : sorted.lower_bound(path.substr(0, slash) + char{'/' + 1});
  }
}

bool is_folder(const Result<os::FileInfo>& info) {
  return info && info->kind == os::FileInfo::Kind::Folder;
}

}  // namespace

std::string Tree::absolute(const std::string& path) const {
  return path.empty() ? setting_.root : os::join(setting_.root, path);
}

Result<std::vector<Difference>> Tree::first_survey() {
  PALMS_TRY(add_repository(""));
  auto differences = survey({{.new_rules = true}});
  cold_ = false;
  return differences;
}

// Level by level, so that git is asked once for all the new names of a level.
std::vector<Difference> Tree::survey(std::vector<Look> looks) {
  std::ranges::sort(looks, {}, &Look::path);  // a folder before what was in it
  Wave wave{.next = std::move(looks)};
  while (!wave.next.empty() && !*setting_.abandoned) {
    for (auto& look : std::exchange(wave.next, {})) visit(std::move(look), wave);
    for (const auto& [top, doubtful] : std::exchange(wave.doubtful, {})) sift(top, doubtful, wave);
  }
  auto& found = wave.differences;
  std::ranges::sort(found, [](const Difference& one, const Difference& other) {
    return std::tie(one.path, other.at) < std::tie(other.path, one.at);  // the latest is kept
  });
  found.erase(std::ranges::unique(found, {}, &Difference::path).begin(), found.end());
  return std::move(found);
}

void Tree::visit(Look look, Wave& wave) {
  const auto parent = folder_of(look.path);
  const auto path = absolute(look.path);
  if (!look.path.empty()) {
    if (!folders_.contains(parent) || path == setting_.state_folder) return;
    const auto name = os::file_name_of(look.path);
    if (look.reported() && (name == ".gitignore" || name == ".git")) {
      ignored_files_.clear();
      wave.next.push_back({.path = parent, .new_rules = true});
    }
    if (name == ".git") return;
  }
  const auto info = os::link_info_of(path);
  if (!info && info.error().code == Errc::Denied) return;  // out of reach is not gone
  if (!is_folder(info)) {
    for (const auto& file : leave(look.path)) wave.differences.push_back(vanished(file, look));
  }
  if ((!info || is_folder(info)) && baseline_.find(look.path) != nullptr)
    wave.differences.push_back(vanished(look.path, look));
  if (!info) return;
  if (is_surely_covered(look, is_folder(info))) return admit({std::move(look), *info}, wave);
  auto& doubtful = wave.doubtful[top_of(look.path)];
  doubtful.push_back({std::move(look), *info});
}

bool Tree::is_surely_covered(const Look& look, bool is_folder) {
  if (look.path.empty()) return true;
  if (!is_folder) {
    const auto* known = baseline_.find(look.path);
    return known != nullptr && (known->tracked || !look.new_rules);
  }
  if (!look.new_rules && folders_.contains(look.path)) return true;
  const auto prefix = prefix_of(look.path);
  const auto& files = baseline_.files();
  for (auto at = files.lower_bound(prefix); at != files.end() && at->first.starts_with(prefix);
       ++at) {
    if (at->second.tracked) return true;
  }
  return false;
}

void Tree::sift(const std::string& top, const std::vector<Found>& doubtful, Wave& wave) {
  const auto repository = repositories_.find(top);
  if (repository == repositories_.end()) return;  // it has just been removed
  std::vector<std::string> paths;
  paths.reserve(doubtful.size());
  for (const auto& found : doubtful) paths.push_back(found.look.path.substr(prefix_of(top).size()));
  auto ignored = repository->second.ignored_among(paths);
  if (!ignored) {
    if (os::exists(os::join(absolute(top), ".git")))
      gaps_.insert(fmt::format("new files are not covered: {}", ignored.error().message));
    return;
  }
  std::ranges::sort(*ignored);
  for (std::size_t index = 0; index < paths.size(); ++index) {
    const auto& path = doubtful[index].look.path;
    if (!std::ranges::binary_search(*ignored, paths[index])) {
      admit(doubtful[index], wave);
      continue;
    }
    for (const auto& file : leave(path)) baseline_.forget(file);
    baseline_.forget(path);
    if (ignored_files_.size() == most_remembered_ignored) ignored_files_.clear();
    if (!is_folder(doubtful[index].info)) ignored_files_.insert(path);
  }
}

void Tree::admit(const Found& found, Wave& wave) {
  const auto& [look, info] = found;
  if (is_folder(info)) return enter(found, wave);
  auto* known = baseline_.find(look.path);
  if (known == nullptr && baseline_.files().size() + wave.differences.size() >= most_known_files) {
    gaps_.insert(fmt::format("files beyond the first {} are not covered", most_known_files));
  } else if (known != nullptr && known->looks_like(info) && !look.reported()) {
    known->seen = true;
  } else {
    wave.differences.push_back({look.path, std::max(info.changed, look.not_before)});
  }
}

void Tree::enter(const Found& found, Wave& wave) {
  const auto& folder = found.look.path;
  auto inner = Look{.not_before = found.look.not_before, .new_rules = found.look.new_rules};
  // A file keeps its date when its folder is moved, and the folder does not.
  if (found.look.reported()) inner.not_before = std::max(inner.not_before, found.info.changed);
  watch(folder);
  const auto listed = os::names_in(absolute(folder)).value_or(std::vector<std::string>());
  std::set<std::string> names(listed.begin(), listed.end());
  if (!folder.empty() && !names.contains(".git")) repositories_.erase(folder);
  if (names.contains(".git") && find_repository(folder)) inner.new_rules = true;
  const auto prefix = prefix_of(folder);
  add_names(baseline_.files(), prefix, names);
  add_names(folders_, prefix, names);
  for (const auto& name : names) wave.next.emplace_back(inner).path = prefix + name;
}

void Tree::watch(const std::string& folder) {
  if (folders_.insert(folder).second) unwatched_.insert(folder);
  const auto watched = setting_.watcher.and_then([&](os::Watcher* watcher) -> Result<> {
    if (unwatched_.contains(folder) && watched_folders() >= setting_.most_watches)
      return fail(Errc::NoSpace, "no watches are left; raise max_watches in PALMS's config.toml");
    return watcher->include(folder);
  });
  // One that is gone or closed to this user has nothing to report.
  if (watched || watched.error().code == Errc::NotFound || watched.error().code == Errc::Denied) {
    unwatched_.erase(folder);
    return;
  }
  unwatched_.insert(folder);
  why_unwatched_ = watched.error().message;
}

// One that git cannot read is an ordinary folder.
bool Tree::find_repository(const std::string& folder) {
  return !repositories_.contains(folder) && add_repository(folder);
}

Result<> Tree::add_repository(const std::string& folder) {
  auto repository = Repository::open(absolute(folder));
  if (!repository) return fail(repository.error());
  // The files of one that arrives later are new to the workspace, whatever its index says.
  if (cold_) {
    PALMS_TRY(repository->read_index([&, prefix = prefix_of(folder)](const IndexEntry& entry) {
      if (baseline_.files().size() < most_known_files)
        baseline_.add_tracked(prefix + std::string(entry.path), entry);
    }));
  }
  repositories_.emplace(folder, std::move(*repository));
  return {};
}

// Returns the files that were known below it.
std::vector<std::string> Tree::leave(const std::string& folder) {
  if (folders_.contains(folder)) {
    auto left = paths_below(folders_, folder);
    left.push_back(folder);
    for (const auto& path : left) {
      if (setting_.watcher) (*setting_.watcher)->exclude(path);
      folders_.erase(path);
      unwatched_.erase(path);
      if (!path.empty()) repositories_.erase(path);
    }
  }
  return paths_below(baseline_.files(), folder);
}

// It went no later than its nearest folder last changed, and no later than it was reported.
Difference Tree::vanished(const std::string& path, const Look& look) const {
  const auto folder = os::info_of(os::parent_of(absolute(look.path)));
  auto at = folder ? folder->changed : FileTime(std::chrono::system_clock::now());
  if (look.reported()) at = std::min(at, look.reported_at);
  return {path, std::max(at, look.not_before), true};
}

std::vector<Look> Tree::blind_spots(bool with_unwatched) {
  std::vector<Look> looks;
  for (auto& [top, repository] : repositories_) {
    if (repository.own_rules_changed()) looks.push_back({.path = top, .new_rules = true});
  }
  if (!looks.empty()) ignored_files_.clear();
  if (!with_unwatched) return looks;
  for (const auto& folder : unwatched_) {
    if (folder.empty() || !unwatched_.contains(folder_of(folder))) looks.push_back({folder});
  }
  return looks;
}

bool Tree::is_known_ignored(const std::string& path) const {
  return ignored_files_.contains(path) && !path.ends_with(".gitignore") &&
         !is_folder(os::link_info_of(absolute(path)));
}

const std::string& Tree::top_of(const std::string& path) const {
  for (auto folder = folder_of(path);; folder = folder_of(folder)) {
    if (const auto top = repositories_.find(folder); top != repositories_.end()) return top->first;
  }
}

const Repository& Tree::repository_of(const std::string& path) const {
  return repositories_.at(top_of(path));
}

std::vector<std::string> Tree::take_gaps() {
  std::vector<std::string> gaps(gaps_.begin(), gaps_.end());
  gaps_.clear();
  if (!unwatched_.empty()) {
    gaps.push_back(fmt::format("edits made without hooks in some folders are not covered: {}",
                               why_unwatched_));
  }
  return gaps;
}

}  // namespace palms::guard::daemon
