#include "guard/daemon/tracker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <iterator>

#include "os/path.hpp"
#include "os/system.hpp"
#include "store/index/schema.hpp"

namespace palms::guard::daemon {
namespace {

constexpr Millis daemon_busy_timeout{3000};
constexpr Millis settling_between_runs{1000};
// Covers a workspace whose file system has a coarser clock than the state folder's, or another.
constexpr Millis longest_report_delay{500};
constexpr Millis recheck_delay{250};

// Git needs tens of milliseconds to say what a workspace holds, and an edit can come sooner. So
// some files near the top that are unchanged since `start` are read first, into memory.
std::map<std::string, Snapshot> read_early(const Tree& tree, FileTime start) {
  constexpr std::size_t most_entries = 400;
  constexpr std::size_t most_bytes = std::size_t{4} << 20;
  std::map<std::string, Snapshot> copies;
  std::size_t entries = 0;
  std::size_t bytes = 0;
  for (std::deque<std::string> folders{""}; !folders.empty(); folders.pop_front()) {
    for (const auto& name :
         os::names_in(tree.absolute(folders.front())).value_or(std::vector<std::string>())) {
      if (++entries > most_entries || bytes > most_bytes) return copies;
      if (name.starts_with('.')) continue;
      const auto path = os::join(folders.front(), name);
      auto now = read_snapshot(tree.absolute(path), max_untracked_bytes);
      if (os::link_info_of(tree.absolute(path)).value_or(os::FileInfo()).kind ==
          os::FileInfo::Kind::Folder)
        folders.push_back(path);
      if (!now || !now->content || now->info.changed >= start) continue;
      bytes += now->info.size;
      if (!may_hold_secrets(path, *now->content)) copies.emplace(path, std::move(*now));
    }
  }
  return copies;
}

}  // namespace

store::State main_database(const store::Home& home) {
  return {home, {home.database(), store::state_format, store::build_database}, daemon_busy_timeout};
}

Tracker::Tracker(const store::Home& home, Tree::Options options)
    : runs_database_(main_database(home)),
      journal_(runs_database_, daemon_busy_timeout),
      abandoned_(*options.abandoned),
      tree_(std::move(options), baseline_) {}

std::vector<Finished> Tracker::step(Events events) {
  const bool wakes = runs_.empty() && !events.started.empty();
  for (const auto& run_id : events.started) start(run_id);
  for (const auto& run_id : events.kept)
    runs_.insert_or_assign(run_id, WatchedRun{{runs_database_.home(), run_id}, {}, true});
  if (ending_.empty()) ending_at_ = os::awake_now() + settling_period;
  ending_.insert(ending_.end(), events.ended.begin(), events.ended.end());
  if (stage_ == Stage::Failed) return finish();
  for (const auto& [path, at] : events.reports)
    postpone({path, at.second - longest_report_delay, at.second, at.first});
  if (events.overflow) postpone({});
  if (stage_ == Stage::Cold) {
    take_baseline();
    return {};
  }
  record(std::exchange(early_, {}), false);
  // What was written just before a run is its baseline, and an edit may be about to replace it.
  if (wakes) {
    examine(take_pending([&](const Pending& pending) {
              return !recorder_.concerns_a_run(pending.request.reported_at) ||
                     os::exists(tree_.absolute(pending.request.path));
            }),
            false);
  }
  if (!events.started.empty()) examine(tree_.unreported_paths(true), false);
  if (const auto now = os::awake_now(); next_scan_ && *next_scan_ <= now) {
    examine(take_pending(
                [&](const Pending& pending) { return pending.since + settling_time() <= now; }),
            false);
  }
  recheck_when_due();
  if (pending_.empty()) {
    std::erase_if(runs_, [](const auto& run) {
      return run.second.ended && !run.second.folder.has_processes();
    });
  }
  return finish();
}

void Tracker::recheck_when_due() {
  const auto now = os::awake_now();
  if (std::exchange(recorder_.wants_recheck, false)) next_recheck_ = now;
  if (!next_recheck_ || *next_recheck_ > now) return;
  next_recheck_.reset();
  if (journal_.recheck({.workspace = tree_.absolute("")}).value_or(false))
    next_recheck_ = now + recheck_delay;
}

void Tracker::start(const std::string& run_id) {
  const store::RunFolder folder(runs_database_.home(), run_id);
  const auto since = changes_expected_since(folder).value_or(std::chrono::system_clock::now());
  auto& run = runs_.insert_or_assign(run_id, WatchedRun{folder, since}).first->second;
  if (stage_ == Stage::Failed) run.note_gap(failure_);
}

void Tracker::take_baseline() {
  auto start = FileTime::max();
  for (const auto& [run_id, run] : runs_) start = std::min(start, run.start);
  auto early_copies = read_early(tree_, start);
  const auto differences = tree_.first_scan();
  stage_ = differences ? Stage::Ready : Stage::Failed;
  if (!differences) {
    failure_ = "edits made without hooks are not covered: " + differences.error().message;
    for (auto& [run_id, run] : runs_) run.note_gap(failure_);
    pending_.clear();
    next_scan_.reset();
    return;
  }
  for (const auto& difference : *differences) {
    if (abandoned_) return;
    const auto* known = baseline_.find(difference.path);
    auto copy = early_copies.extract(difference.path);
    if (difference.gone && !copy) {
      baseline_.forget(difference.path);  // it may have been gone for days
      continue;
    }
    if (known == nullptr) baseline_.add_unread(difference.path);
    if (copy && difference.at >= start)
      recorder_.take_copy(difference.path, std::move(copy.mapped()));
    // Runs that have started meanwhile are not known before the next step.
    difference.at < start ? recorder_.take(difference, false) : early_.push_back(difference);
  }
  record({}, false);
}

Millis Tracker::settling_time() const {
  return runs_.empty() ? settling_between_runs : settling_period;
}

void Tracker::postpone(ScanRequest request) {
  auto& pending = pending_[request.path];
  if (pending.request.reported()) request.first_reported = pending.request.first_reported;
  pending = {std::move(request), os::awake_now()};
  next_scan_ = std::min(next_scan_.value_or(Millis::max()), pending.since + settling_time());
}

std::vector<ScanRequest> Tracker::take_pending(const std::function<bool(const Pending&)>& wanted) {
  std::vector<ScanRequest> requests;
  next_scan_.reset();
  // A stream of changed files is taken in batches, since each may start git.
  const auto soonest = os::awake_now() + (settling_time() / 4);
  std::erase_if(pending_, [&](const auto& item) {
    if (wanted(item.second)) {
      requests.push_back(item.second.request);
      return true;
    }
    const auto due = std::max(item.second.since + settling_time(), soonest);
    next_scan_ = std::min(next_scan_.value_or(due), due);
    return false;
  });
  return requests;
}

void Tracker::examine(std::vector<ScanRequest> requests, bool at_end) {
  if (!requests.empty())
    std::ranges::move(tree_.unreported_paths(false), std::back_inserter(requests));
  record(tree_.differences_in(std::move(requests)), at_end);
}

void Tracker::record(const std::vector<Difference>& differences, bool at_end) {
  for (const auto& difference : differences) {
    if (!abandoned_) recorder_.take(difference, at_end);
  }
  for (const auto& difference : recorder_.flush())
    postpone({difference.path, difference.at, std::chrono::system_clock::now(),
              difference.first_reported});
  for (const auto& gap : tree_.gaps()) {
    for (auto& [run_id, run] : runs_) run.note_gap(gap);
  }
}

std::vector<Finished> Tracker::finish() {
  if (ending_.empty()) return {};
  // The runs that go on may be in the middle of a write, so there the reports get time to settle.
  const bool others = runs_.size() > ending_.size();
  if (others && !pending_.empty() && os::awake_now() < ending_at_) return {};
  if (stage_ == Stage::Ready) {
    auto requests = take_pending([](const Pending&) { return true; });
    std::ranges::move(tree_.unreported_paths(true), std::back_inserter(requests));
    examine(std::move(requests), true);
    recheck_when_due();
  }
  std::vector<Finished> finished;
  for (auto& run_id : std::exchange(ending_, {})) {
    const auto run = runs_.extract(run_id);
    finished.push_back({std::move(run_id), run ? run.mapped().changed_files() : task::PathList()});
  }
  return finished;
}

std::optional<Millis> Tracker::due() const {
  if (!early_.empty()) return Millis(0);
  const auto soonest =
      std::min({ending_.empty() ? Millis::max() : ending_at_, next_scan_.value_or(Millis::max()),
                next_recheck_.value_or(Millis::max())});
  return soonest == Millis::max() ? std::nullopt : std::optional(soonest);
}

Tracker::Status Tracker::status() const {
  return {stage_, stage_ == Stage::Ready && !due() && tree_.fully_watched(),
          baseline_.files().size(), tree_.watched_folders()};
}

}  // namespace palms::guard::daemon
