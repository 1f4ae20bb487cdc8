#include "guard/daemon/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "guard/coverage.hpp"
#include "guard/journal/verdict.hpp"
#include "os/system.hpp"
#include "store/journal/versions.hpp"

namespace palms::guard::daemon {
namespace {

constexpr std::size_t most_batched_files = 64;
constexpr std::size_t most_batched_bytes = std::size_t{4} << 20;
constexpr std::uint64_t most_copied_bytes = std::uint64_t{64} << 20;  // ahead of any change
constexpr std::size_t most_gaps_of_a_run = 16;

// A date far in the future comes from another machine's clock, and would never grow old.
bool is_fresh(const Snapshot& snapshot) {
  return std::chrono::abs(snapshot.read_at - snapshot.info.changed) < settling_period;
}

}  // namespace

void WatchedRun::note_gap(const std::string& warning) {
  if (gaps.size() < most_gaps_of_a_run && gaps.insert(warning).second)
    guard::note_gap(folder, warning);
}

task::PathList WatchedRun::changed_files() const {
  task::PathList list;
  // What changed while it was queued did not change while it ran.
  const auto started = changed.empty() ? std::nullopt : folder.events().start;
  if (!started) return list;
  for (const auto& [path, change] : changed) {
    if (change.at < started->at - file_clock_tick) continue;
    if (++list.count <= most_listed_changes) list.paths.push_back(valid_utf8(path));
  }
  return list;
}

bool Recorder::concerns_a_run(FileTime at) const {
  return std::ranges::any_of(runs_, [&](const auto& run) { return run.second.start <= at; });
}

void Recorder::take(const Difference& difference, bool at_end) {
  const auto path = tree_.absolute(difference.path);
  const auto* known = baseline_.find(difference.path);
  const bool tracked = known != nullptr && known->tracked;
  auto now = difference.gone
                 ? Snapshot{.read_at = os::wall_now()}
                 : read_snapshot(path, tracked ? max_version_bytes : max_untracked_bytes);
  if (!now && now.error().code == Errc::Exists) return unsettled_.push_back(difference);
  if (!now && now.error().code == Errc::Unsupported) return take_uncopied(difference, "");
  if (!now && now.error().code != Errc::BadInput)
    return take_uncopied(difference, "it cannot be read");
  if (!now) return take_uncopied(difference, tracked ? "it is over 16 MiB" : "it is over 1 MiB");
  if (!tracked && now->content && may_hold_secrets(path, *now->content))
    return take_uncopied(difference,
                         "it may hold secrets, so only an agent's edits of it are kept");
  auto read = difference;
  read.at = std::max(difference.at, now->info.changed);
  read.gone = !now->content;
  if (read.gone && !difference.gone && !at_end) return unsettled_.push_back(difference);
  if (!concerns_a_run(read.at)) return take_copy(read.path, std::move(*now));
  if (is_fresh(*now) && !at_end) return unsettled_.push_back(read);
  if (known == nullptr && read.gone) return;
  add_to_batch(read, {.path = path,
                      .now = std::move(*now),
                      .began = std::chrono::floor<Millis>(read.first_reported)});
}

void Recorder::take_copy(const std::string& path, Snapshot snapshot) {
  if (!snapshot.content) return baseline_.forget(path);
  // Without a copy nothing is lost yet: the file's next change says that it is not covered.
  if (baseline_.copied_bytes() + batch_bytes_ + snapshot.info.size > most_copied_bytes) {
    baseline_.note(path, snapshot.info, KnownFile::Source::Unkept);
  } else {
    add_to_batch({path},
                 {.path = tree_.absolute(path), .now = std::move(snapshot), .is_copy = true});
  }
}

void Recorder::take_uncopied(const Difference& difference, std::string_view cause) {
  const auto info = os::link_info_of(tree_.absolute(difference.path));
  if (!info || info->kind == os::FileInfo::Kind::Folder) return unsettled_.push_back(difference);
  const auto* known = baseline_.find(difference.path);
  if (known != nullptr && known->looks_like(*info)) return;
  count_change(difference);
  baseline_.note(difference.path, *info, KnownFile::Source::Unkept);
  if (cause.empty() || !concerns_a_run(difference.at)) return;
  if (journal_.tracks(tree_.absolute(difference.path))) {
    wants_recheck = true;
  } else {
    note_gap(difference, cause);
  }
}

void Recorder::add_to_batch(const Difference& difference, FileChange change) {
  batch_bytes_ += change.now.info.size;
  if (const auto* known = baseline_.find(difference.path); known != nullptr && !change.is_copy)
    batch_bytes_ += std::min<std::size_t>(known->size, max_version_bytes);
  differences_.push_back(difference);
  batch_.push_back(std::move(change));
  if (batch_.size() >= most_batched_files || batch_bytes_ >= most_batched_bytes) record_batch();
}

std::vector<Difference> Recorder::flush() {
  record_batch();
  return std::exchange(unsettled_, {});
}

void Recorder::record_batch() {
  recall_previous();
  std::vector<FileChange> changes;
  for (std::size_t at = 0; at < batch_.size(); ++at) {
    const auto& difference = differences_[at];
    auto& change = batch_[at];
    const auto& content = change.now.content;
    const auto hash = content ? hash_of(*content) : "";
    const auto* known = baseline_.find(difference.path);
    const bool differs = change.previous
                             ? *change.previous != content
                             : known == nullptr || known->content_id() != hash || !content;
    if (differs && !change.is_copy) {
      if (!change.previous && !journal_.tracks(change.path)) note_unknown_past(difference, *known);
      count_change(difference);
    }
    if (!differs && !change.is_copy && known->source == KnownFile::Source::Blob) {
      const auto blob = known->content_id();
      baseline_.note(difference.path, change.now.info, KnownFile::Source::Blob)
          .set_content_id(blob);
      continue;
    }
    if (content)
      baseline_.note(difference.path, change.now.info, KnownFile::Source::Journal)
          .set_content_id(hash);
    if (!content) baseline_.forget(difference.path);
    if (differs) changes.push_back(std::move(change));
  }
  const auto recorded = journal_.record(changes);
  wants_recheck = wants_recheck || recorded.value_or(false);
  // The journal notes a failure too, but not for a run that has just ended.
  if (!recorded) note_gap(differences_.back(), recorded.error().message);
  differences_.clear();
  batch_.clear();
  batch_bytes_ = 0;
}

void Recorder::recall_previous() {
  std::map<const Repository*, std::vector<std::size_t>> in_git;
  for (std::size_t at = 0; at < batch_.size(); ++at) {
    const auto* known = baseline_.find(differences_[at].path);
    auto& change = batch_[at];
    if (change.is_copy) continue;
    if (known == nullptr) {
      change.previous.emplace();  // there was no such file
    } else if (known->source == KnownFile::Source::Blob) {
      in_git[&tree_.repository_of(differences_[at].path)].push_back(at);
    } else if (known->source == KnownFile::Source::Journal) {
      (void)journal_.read([&](store::Sqlite& database) {
        change.previous =
            store::journal::content_with_hash(database, change.path, known->content_id());
      });
    }
  }
  for (const auto& [repository, places] : in_git) {
    std::vector<std::string> ids;
    for (const auto at : places) ids.push_back(baseline_.find(differences_[at].path)->content_id());
    auto blobs = repository->blobs(ids);
    for (std::size_t index = 0; index < places.size(); ++index) {
      const auto* known = baseline_.find(differences_[places[index]].path);
      auto& blob = blobs[index];
      if (auto bytes = blob ? known->from_blob(std::move(*blob)) : std::nullopt)
        batch_[places[index]].previous = std::move(bytes);
    }
  }
}

void Recorder::note_unknown_past(const Difference& difference, const KnownFile& known) {
  if (known.source != KnownFile::Source::Unread)
    return note_gap(difference, "no copy was kept of what it held before");
  // Most such files are the run's own first output. Only a second write can have lost an edit.
  for (auto& [run_id, run] : runs_) run.first_seen_late.insert(difference.path);
}

void Recorder::count_change(const Difference& difference) {
  const bool created = baseline_.find(difference.path) == nullptr;
  for (auto& [run_id, run] : runs_) {
    if (run.start > difference.at) continue;
    const auto [change, is_first] =
        run.changed.try_emplace(difference.path, WatchedRun::Change{.created = created});
    change->second.at = difference.at;
    if (!is_first && run.first_seen_late.erase(difference.path) > 0) {
      run.note_gap(
          fmt::format("the write guard does not cover the first change to {}: it came "
                      "before the baseline had a copy",
                      difference.path));
    }
    if (difference.gone && change->second.created) run.changed.erase(change);
  }
}

void Recorder::note_gap(const Difference& difference, std::string_view cause) {
  for (auto& [run_id, run] : runs_) {
    if (run.start <= difference.at)
      run.note_gap(fmt::format("the write guard does not cover {}: {}", difference.path, cause));
  }
}

}  // namespace palms::guard::daemon
