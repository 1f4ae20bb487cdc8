#include "guard/daemon/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "guard/coverage.hpp"
#include "guard/journal/blame.hpp"
#include "os/system.hpp"

namespace palms::guard::daemon {
namespace {

constexpr std::size_t most_batched_files = 64;
constexpr std::size_t most_batched_bytes = std::size_t{4} << 20;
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

void Recorder::take(const Difference& difference, bool last_look) {
  const auto path = tree_.absolute(difference.path);
  auto now = difference.gone ? Snapshot{.read_at = os::wall_now()} : read_snapshot(path);
  if (!now) return take_unreadable(difference, now.error());
  const Difference read{difference.path, std::max(difference.at, now->info.changed), !now->content};
  if (read.gone && !difference.gone && !last_look) return unsettled_.push_back(difference);
  if (!concerns_a_run(read.at)) return update_baseline(read, *now);
  if (is_fresh(*now) && !last_look) return unsettled_.push_back(read);
  if (const auto* known = baseline_.find(read.path)) {
    batch_bytes_ += std::min<std::size_t>(known->size, max_version_bytes);
  } else if (read.gone) {
    return;
  }
  batch_bytes_ += now->info.size;
  batch_.push_back({read, {path, std::move(*now)}});
  if (batch_.size() >= most_batched_files || batch_bytes_ >= most_batched_bytes) record_batch();
}

void Recorder::take_unreadable(const Difference& difference, const Error& error) {
  const auto info = os::link_info_of(tree_.absolute(difference.path));
  if (!info || info->kind == os::FileInfo::Kind::Folder || error.code == Errc::Exists)
    return unsettled_.push_back(difference);
  const auto* known = baseline_.find(difference.path);
  if (known != nullptr && known->looks_like(*info)) return;
  count_change(difference);
  const bool too_large = error.code == Errc::BadInput;
  const bool special = error.code == Errc::Unsupported;
  if (!special) note_gap(difference, too_large ? "it is over 1 MiB" : "it cannot be read");
  baseline_.note(difference.path, *info,
                 too_large || special ? KnownFile::Source::NotText : KnownFile::Source::Unkept);
}

std::vector<Difference> Recorder::flush() {
  record_batch();
  return std::exchange(unsettled_, {});
}

void Recorder::record_batch() {
  recall_previous();
  std::map<const Repository*, FileTime> latest_writes;
  std::vector<Sighting> sightings;
  for (auto& version : batch_) {
    auto& [difference, sighting] = version;
    const bool differs = !sighting.previous || *sighting.previous != sighting.now.content;
    if (!sighting.previous) note_unknown_past(version, *baseline_.find(difference.path));
    if (differs) count_change(difference);
    update_baseline(difference, sighting.now);
    if (!differs) continue;
    auto& latest = latest_writes[&tree_.repository_of(difference.path)];
    latest = std::max(latest, difference.at);
    sightings.push_back(std::move(sighting));
  }
  for (const auto& [repository, write] : latest_writes) repository->await_checkout(write);
  // The journal notes a failure too, but not for a run that has just ended.
  if (const auto recorded = journal_.record(sightings); !recorded)
    note_gap(batch_.front().difference, recorded.error().message);
  batch_.clear();
  batch_bytes_ = 0;
}

void Recorder::recall_previous() {
  std::map<const Repository*, std::vector<Version*>> in_git;
  for (auto& version : batch_) {
    const auto* known = baseline_.find(version.difference.path);
    if (known == nullptr) {
      version.sighting.previous.emplace();  // there was no such file
    } else if (known->source == KnownFile::Source::Blob) {
      in_git[&tree_.repository_of(version.difference.path)].push_back(&version);
    } else if (known->source == KnownFile::Source::Copy) {
      if (auto copy = baseline_.copy_of(*known)) version.sighting.previous = std::move(copy);
    }
  }
  for (const auto& [repository, versions] : in_git) {
    std::vector<std::string> ids;
    for (const auto* version : versions)
      ids.push_back(baseline_.find(version->difference.path)->blob_id());
    auto blobs = repository->blobs(ids);
    for (std::size_t index = 0; index < versions.size(); ++index) {
      if (!blobs[index]) continue;
      const auto* known = baseline_.find(versions[index]->difference.path);
      if (auto bytes = known->from_blob(std::move(*blobs[index])))
        versions[index]->sighting.previous = std::move(bytes);
    }
  }
}

void Recorder::note_unknown_past(const Version& version, const KnownFile& known) {
  if (known.source == KnownFile::Source::Unkept)
    return note_gap(version.difference, "there was no room for a copy of it, or it was unreadable");
  if (known.source != KnownFile::Source::Unread)
    return note_gap(version.difference, "what it held before is not known");
  // Most such files are the run's own first output. Only a second write can have lost an edit.
  for (auto& [run_id, run] : runs_) run.first_seen_late.insert(version.difference.path);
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

void Recorder::update_baseline(const Difference& difference, const Snapshot& now) {
  if (!now.content) return baseline_.forget(difference.path);
  // Without a copy nothing is lost yet: the file's next change says that it is not covered.
  (void)baseline_.keep(difference.path, now.info, *now.content);
}

void Recorder::note_gap(const Difference& difference, std::string_view cause) {
  for (auto& [run_id, run] : runs_) {
    if (run.start <= difference.at)
      run.note_gap(fmt::format("the write guard does not cover {}: {}", difference.path, cause));
  }
}

}  // namespace palms::guard::daemon
