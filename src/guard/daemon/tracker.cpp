#include "guard/daemon/tracker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "guard/daemon/head_start.hpp"
#include "os/system.hpp"
#include "store/index/schema.hpp"

namespace palms::guard::daemon {
namespace {

constexpr Millis daemon_patience{3000};
constexpr Millis settling_between_runs{1000};
// Covers a workspace whose file system has a coarser clock than the state folder's, or another.
constexpr Millis longest_report_delay{500};

}  // namespace

store::State main_database(const store::Home& home) {
  return {home, {home.database(), store::state_format, store::build_database}, daemon_patience};
}

Tracker::Tracker(const store::Home& home, Tree::Setting setting, Copies& copies)
    : runs_database_(main_database(home)),
      journal_(runs_database_, daemon_patience),
      baseline_(copies),
      abandoned_(*setting.abandoned),
      tree_(std::move(setting), baseline_) {}

std::vector<Finished> Tracker::step(News news) {
  const bool wakes = runs_.empty() && !news.started.empty();
  for (const auto& run_id : news.started) start(run_id);
  if (ending_.empty()) ending_at_ = os::awake_now() + settling_period;
  ending_.insert(ending_.end(), news.ended.begin(), news.ended.end());
  if (stage_ == Stage::Failed) return finish();
  for (const auto& [path, at] : news.reports) {
    if (!tree_.is_known_ignored(path)) postpone({path, at - longest_report_delay, at});
  }
  if (news.overflow) postpone({.new_rules = true});
  if (stage_ == Stage::Cold) {
    take_baseline();
    return {};
  }
  record(std::exchange(early_, {}), false);
  // What was written just before a run is its baseline, and an edit may be about to replace it.
  if (wakes) {
    examine(take_pending([&](const Pending& pending) {
              return !recorder_.concerns_a_run(pending.look.reported_at) ||
                     os::exists(tree_.absolute(pending.look.path));
            }),
            false);
  }
  if (!news.started.empty()) examine(tree_.blind_spots(true), false);
  if (const auto now = os::awake_now(); next_look_ && *next_look_ <= now) {
    examine(take_pending([&](const Pending& pending) { return pending.since + patience() <= now; }),
            false);
  }
  return finish();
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
  for (const auto& [path, snapshot] : take_head_start(tree_.absolute(""), start))
    (void)baseline_.keep(path, snapshot.info, *snapshot.content);
  const auto differences = tree_.first_survey();
  stage_ = differences ? Stage::Ready : Stage::Failed;
  if (!differences) {
    failure_ = "edits made without hooks are not covered: " + differences.error().message;
    for (auto& [run_id, run] : runs_) run.note_gap(failure_);
    pending_.clear();
    next_look_.reset();
    return;
  }
  for (const auto& difference : *differences) {
    if (abandoned_) return;
    const auto* known = baseline_.find(difference.path);
    if (difference.gone && (known == nullptr || !known->seen)) {
      baseline_.forget(difference.path);  // it may have been gone for days
      continue;
    }
    if (known == nullptr) baseline_.add_unread(difference.path);
    // Runs that have started meanwhile are not known before the next step.
    difference.at < start ? recorder_.take(difference, false) : early_.push_back(difference);
  }
  record({}, false);
}

Millis Tracker::patience() const {
  return runs_.empty() ? settling_between_runs : settling_period;
}

void Tracker::postpone(Look look) {
  auto& pending = pending_[look.path];
  look.new_rules = look.new_rules || pending.look.new_rules;
  pending = {std::move(look), os::awake_now()};
  next_look_ = std::min(next_look_.value_or(Millis::max()), pending.since + patience());
}

std::vector<Look> Tracker::take_pending(const std::function<bool(const Pending&)>& wanted) {
  std::vector<Look> looks;
  next_look_.reset();
  // A stream of new files is taken in batches, since each look may start git.
  const auto soonest = os::awake_now() + (patience() / 4);
  std::erase_if(pending_, [&](const auto& item) {
    if (wanted(item.second)) {
      looks.push_back(item.second.look);
      return true;
    }
    const auto due = std::max(item.second.since + patience(), soonest);
    next_look_ = std::min(next_look_.value_or(due), due);
    return false;
  });
  return looks;
}

void Tracker::examine(std::vector<Look> looks, bool last_look) {
  if (!looks.empty()) std::ranges::move(tree_.blind_spots(false), std::back_inserter(looks));
  record(tree_.survey(std::move(looks)), last_look);
}

void Tracker::record(const std::vector<Difference>& differences, bool last_look) {
  for (const auto& difference : differences) {
    if (!abandoned_) recorder_.take(difference, last_look);
  }
  for (const auto& difference : recorder_.flush())
    postpone({difference.path, difference.at, std::chrono::system_clock::now()});
  for (const auto& gap : tree_.take_gaps()) {
    for (auto& [run_id, run] : runs_) run.note_gap(gap);
  }
}

std::vector<Finished> Tracker::finish() {
  if (ending_.empty()) return {};
  // The runs that go on may be in the middle of a write, so there the reports get time to settle.
  const bool others = runs_.size() > ending_.size();
  if (others && !pending_.empty() && os::awake_now() < ending_at_) return {};
  if (stage_ == Stage::Ready) {
    auto looks = take_pending([](const Pending&) { return true; });
    std::ranges::move(tree_.blind_spots(true), std::back_inserter(looks));
    examine(std::move(looks), true);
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
  if (ending_.empty()) return next_look_;
  return std::min(ending_at_, next_look_.value_or(ending_at_));
}

Tracker::Status Tracker::status() const {
  return {stage_, stage_ == Stage::Ready && !due() && tree_.fully_watched(),
          baseline_.files().size(), tree_.watched_folders()};
}

}  // namespace palms::guard::daemon
