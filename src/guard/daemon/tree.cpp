#include "guard/daemon/tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "os/path.hpp"

namespace palms::guard::daemon {
namespace {

constexpr std::size_t most_known_files = 500000;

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

}  // namespace

Result<std::vector<Difference>> Tree::first_scan() {
  PALMS_TRY(add_repository(""));
  auto differences = differences_in({{}});
  cold_ = false;
  return differences;
}

std::vector<Difference> Tree::differences_in(std::vector<ScanRequest> requests) {
  for (std::size_t at = 0, count = requests.size(); at < count; ++at) {
    const auto name = os::file_name_of(requests[at].path);
    if (name != ".gitignore" && name != ".git") continue;
    forget_rules();
    requests.push_back({folder_of(requests[at].path)});
  }
  std::ranges::sort(requests, {}, &ScanRequest::path);  // a folder before what was in it
  for (auto& request : requests) {
    request_ = std::move(request);
    if (request_.path.empty() || folders_.contains(folder_of(request_.path)))
      (void)scan(request_.path);
  }
  std::ranges::sort(found_, [](const Difference& one, const Difference& other) {
    return std::tie(one.path, other.at) < std::tie(other.path, one.at);  // the latest is kept
  });
  found_.erase(std::ranges::unique(found_, {}, &Difference::path).begin(), found_.end());
  return std::exchange(found_, {});
}

bool Tree::is_kept(const std::string& path, bool is_folder) {
  const auto& files = baseline_.files();
  if (!is_folder) {
    const auto* known = baseline_.find(path);
    return known != nullptr && known->tracked;
  }
  const auto prefix = prefix_of(path);
  for (auto at = files.lower_bound(prefix); at != files.end() && at->first.starts_with(prefix);
       ++at) {
    if (at->second.tracked) return true;
  }
  return false;
}

bool Tree::is_skipped(const std::string& path) {
  return *options_.abandoned || (!path.empty() && absolute(path) == options_.state_folder);
}

Result<> Tree::on_file(const std::string& path, const os::FileInfo& info) {
  for (const auto& file : leave(path)) add_vanished(file, path);
  const bool reported = request_.reported() && path == request_.path;
  auto* known = baseline_.find(path);
  if (known == nullptr && baseline_.files().size() + found_.size() >= most_known_files) {
    too_many_files_ = true;
  } else if (known != nullptr && known->looks_like(info) && !reported) {
    known->seen = true;
  } else {
    found_.push_back({path, std::max(info.changed, request_.not_before), false,
                      reported ? request_.first_reported : FileTime()});
  }
  return {};
}

Result<std::vector<std::string>> Tree::on_folder(const std::string& path,
                                                 const os::FileInfo& info) {
  if (baseline_.find(path) != nullptr) add_vanished(path, path);
  // A file keeps its date when its folder is moved, and the folder does not.
  if (request_.reported() && path == request_.path)
    request_.not_before = std::max(request_.not_before, info.changed);
  watch(path);
  const auto listed = os::names_in(absolute(path)).value_or(std::vector<std::string>());
  std::set<std::string> names(listed.begin(), listed.end());
  // One that git cannot read is an ordinary folder.
  if (names.contains(".git") && !repositories_.contains(path)) (void)add_repository(path);
  if (!path.empty() && !names.contains(".git")) repositories_.erase(path);
  add_names(baseline_.files(), prefix_of(path), names);
  add_names(folders_, prefix_of(path), names);
  return std::vector(names.begin(), names.end());
}

void Tree::on_ignored(const std::string& path) {
  for (const auto& file : leave(path)) baseline_.forget(file);
  baseline_.forget(path);
}

Result<> Tree::on_unreadable(const std::string& path, const Error& error) {
  if (error.code == Errc::Denied) return {};  // out of reach is not gone
  for (const auto& file : leave(path)) add_vanished(file, path);
  if (baseline_.find(path) != nullptr) add_vanished(path, path);
  return {};
}

void Tree::watch(const std::string& folder) {
  if (folders_.insert(folder).second) unwatched_.insert(folder);
  const auto watched = options_.watcher.and_then([&](os::Watcher* watcher) -> Result<> {
    if (unwatched_.contains(folder) && watched_folders() >= options_.most_watches)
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
  set_outer_rules(folder, outer_rules_of(absolute(folder)));
  repositories_.emplace(folder, std::move(*repository));
  return {};
}

// Returns the files that were known below it.
std::vector<std::string> Tree::leave(const std::string& folder) {
  if (folders_.contains(folder)) {
    auto left = paths_below(folders_, folder);
    left.push_back(folder);
    for (const auto& path : left) {
      if (options_.watcher) (*options_.watcher)->exclude(path);
      folders_.erase(path);
      unwatched_.erase(path);
      if (!path.empty()) repositories_.erase(path);
    }
  }
  return paths_below(baseline_.files(), folder);
}

// It went no later than its nearest folder last changed, and no later than it was reported.
void Tree::add_vanished(const std::string& path, const std::string& found_missing) {
  const auto folder = os::info_of(os::parent_of(absolute(found_missing)));
  auto at = folder ? folder->changed : FileTime(std::chrono::system_clock::now());
  if (request_.reported()) at = std::min(at, request_.reported_at);
  found_.push_back({path, std::max(at, request_.not_before), true});
}

std::vector<ScanRequest> Tree::unreported_paths(bool with_unwatched) {
  std::vector<ScanRequest> requests;
  for (auto& [top, repository] : repositories_) {
    if (!repository.own_rules_changed()) continue;
    set_outer_rules(top, outer_rules_of(absolute(top)));
    requests.push_back({top});
  }
  if (!with_unwatched) return requests;
  for (const auto& folder : unwatched_) {
    if (folder.empty() || !unwatched_.contains(folder_of(folder))) requests.push_back({folder});
  }
  return requests;
}

const Repository& Tree::repository_of(const std::string& path) const {
  auto folder = folder_of(path);
  while (!repositories_.contains(folder)) folder = folder_of(folder);
  return repositories_.at(folder);
}

std::vector<std::string> Tree::gaps() const {
  std::vector<std::string> gaps;
  if (too_many_files_)
    gaps.push_back(fmt::format("files beyond the first {} are not covered", most_known_files));
  if (!unwatched_.empty())
    gaps.push_back("edits made without hooks in some folders are not covered: " + why_unwatched_);
  return gaps;
}

}  // namespace palms::guard::daemon
