#include "guard/journal/evidence.hpp"

#include <algorithm>
#include <list>
#include <ranges>
#include <span>

#include "base/json.hpp"
#include "guard/workspace/git.hpp"
#include "guard/workspace/paths.hpp"
#include "os/endpoint.hpp"
#include "os/file_use.hpp"
#include "os/path.hpp"
#include "protocol/channel.hpp"
#include "protocol/messages.hpp"

namespace palms::guard {
namespace {

using journal::Origin;
using journal::Version;

constexpr Millis longest_keeper_wait{300};
// A write is counted when it is complete, and dated when it begins.
constexpr Millis longest_single_write{50};
constexpr Millis last_moments{1000};
constexpr Millis start_up{150};
constexpr Millis longest_lookback{60000};
constexpr std::size_t most_compared_bytes = std::size_t{16} << 20;
// A watcher that takes an edit out again after each repair has seen it.
constexpr std::ptrdiff_t most_repairs_in_a_row = 4;
constexpr Millis time_of_a_row{10000};

WallTime changed_at(const Snapshot& now) {
  return std::min(std::chrono::floor<Millis>(now.info.changed), now.read_at);
}

// Oldest first, and up to the tracked one. A file that a writer empties or removes on the way to
// its new content has had no version.
std::vector<Version> versions_in_play(store::Sqlite& database, const journal::TrackedFile& file) {
  auto versions = journal::versions_of(database, file.path);
  std::erase_if(versions, [&](const Version& version) {
    return version.id < file.first || version.id > file.version ||
           (version.id != file.first && version.origin == Origin::Write && version.size == 0);
  });
  std::ranges::reverse(versions);
  return versions;
}

class Examiner {
 public:
  Examiner(store::Sqlite& database, RunList& runs, const NewWrite& write)
      : database_(database), runs_(runs), write_(write), file_(write.file), now_(write.now) {
    period_.from = time_of_write(now_, file_.seen);
    if (write.during_edit) period_.from = std::min(period_.from, file_.seen);
    if (const auto began = file_.changing_since; began != WallTime() && began < period_.from) {
      // The report of a slow write's first piece came a little after that.
      const bool slow = began + longest_single_write < period_.from;
      period_.from = slow ? std::max(began - longest_single_write, file_.seen) : began;
    }
    period_.to = std::min(changed_at(now_) + longest_single_write, now_.read_at);
    period_.size = now_.info.size;
    recent_ = runs.recent(file_.path, file_.editor, period_.to);
    for (const auto& run : recent_) {
      const bool live_then = run.began <= period_.to && run.ended >= period_.from - file_clock_tick;
      if (live_then && run.may_write && run.mode != task::GuardMode::Stage)
        possible_writers_.push_back(run);
    }
  }

  Finding with_versions(const Content& current) {
    const auto versions = versions_in_play(database_, file_);
    Evidence evidence{.during_edit = write_.during_edit};
    const auto base = choose_base(versions, current.value_or(""), evidence.content);
    if (base == versions.size()) return {};
    const auto lost = std::span(versions).subspan(base + 1);
    Finding finding{.loses_an_edit = true, .base = versions[base].id};
    for (const auto& version : lost) {
      evidence.by_agent = evidence.by_agent || version.origin != Origin::Write;
      if (!version.editor.empty()) finding.editors.insert(version.editor);
    }
    period_.previous = lost.back().at;
    if (write_.during_edit) {
      // The tool's own change hides how long the file was that a run wrote.
      period_.size = std::min(period_.size, versions[base].size) * 3 / 4;
      unsure_bytes_ = period_.size * 2 / 3;
      evidence.edit_waited = now_.read_at - file_.seen > last_moments;
    }
    const auto modified = now_.info.modified.time_since_epoch().count();
    evidence.unread = modified < file_.modified || os::is_unread_since(file_.path, file_.modified);
    weigh_runs(lost.front().at, evidence.by_agent ? std::span<const Version>() : lost, evidence,
               finding);
    if (evidence.older_run == Activity::None) return finding;
    evidence.in_git = git_has_content(os::parent_of(file_.path), now_.content.value_or(""));
    // A stale copy that comes again is no undo, though the journal has had it.
    if (std::ranges::count(write_.conflicts, finding.base, &journal::Conflict::written) > 0)
      evidence.content.own = Comparison::Change::Words;
    finding.verdict = weigh(evidence);
    const auto repairs = std::ranges::count_if(versions, [&](const Version& version) {
      return version.origin == Origin::Palms && version.at + time_of_a_row > now_.read_at;
    });
    if (finding.verdict == Verdict::Stale && repairs >= most_repairs_in_a_row && !evidence.unread)
      finding.verdict = Verdict::Overwritten;
    return finding;
  }

  Finding without_versions() {
    Finding finding{.editors = {file_.editor}};
    Evidence evidence;
    period_.previous = file_.seen;
    weigh_runs(file_.seen, {}, evidence, finding);
    const bool explained = evidence.during_shell_call && evidence.older_run == Activity::Steady;
    if (evidence.older_run > evidence.newer_run && !explained) finding.verdict = Verdict::Doubtful;
    return finding;
  }

 private:
  // Of the versions that a run may have read, the one that the write fits best while it loses an
  // edit. Without one, the number of versions. A merge from too new a base would drop an edit.
  std::size_t choose_base(const std::vector<Version>& versions, const std::string& current,
                          Comparison& best) const {
    auto earliest = WallTime::max();
    for (const auto& run : possible_writers_) {
      if (run.mode == task::GuardMode::Journal) earliest = std::min(earliest, run.began);
    }
    const auto affordable = std::max<std::size_t>(most_compared_bytes / (current.size() + 1), 2);
    auto chosen = versions.size();
    bool is_oldest = true;
    for (std::size_t at = 0; at + 1 < versions.size(); ++at) {
      if (versions[at + 1].at < earliest) continue;
      if (!std::exchange(is_oldest, false) && versions.size() - at > affordable) continue;
      const auto found = compare_with_edits(kept_content(database_, versions[at].id).value_or(""),
                                            current, now_.content.value_or(""));
      if (!found.loses_an_edit() || (chosen < at && found.fit() <= best.fit())) continue;
      chosen = at;
      best = found;
    }
    return chosen;
  }

  // A run cannot lose what it wrote itself, which any of the `unhooked` versions may be.
  void weigh_runs(WallTime edited_at, std::span<const Version> unhooked, Evidence& evidence,
                  Finding& finding) {
    std::vector<store::RunRow> live;
    for (const auto& run : possible_writers_) {
      if (run.ended == WallTime::max()) live.push_back(run.row);
    }
    ask_to_count_writes(runs_, live, longest_keeper_wait);
    for (const auto& run : possible_writers_) {
      const auto counts = store::write_counts_of(runs_.folder_of(run.row));
      const auto activity = activity_of(run, counts);
      if (run.began > edited_at) {
        // The shortest runs end before their first count.
        evidence.newer_run =
            std::max(evidence.newer_run,
                     activity.value_or(run.end_was_seen ? Activity::Burst : Activity::Steady));
        continue;
      }
      auto authorship = unhooked.empty() ? Activity::None : Activity::Exact;
      for (const auto& version : unhooked)
        authorship = std::min(authorship, activity_at(counts, version).value_or(Activity::Burst));
      // What a run writes as it starts, such as its own copy, may be counted with an early save.
      const bool is_early = !unhooked.empty() && unhooked.front().at < run.began + start_up;
      if (is_early && evidence.unread && evidence.content.missing > 0 &&
          evidence.content.own == Comparison::Change::Words) {
        authorship = Activity::None;
      }
      if (run.mode == task::GuardMode::Off || authorship > Activity::Steady) continue;
      // Without counts, all that speaks for a run is that it ended just after the write.
      const bool ended_then = run.end_was_seen && run.ended - period_.to < last_moments;
      auto sign = activity.value_or(ended_then ? Activity::Burst : Activity::Steady);
      if (authorship == Activity::Steady) sign = std::min(sign, Activity::Steady);
      if (sign == Activity::Steady && !is_inside(run.row.workspace, file_.path)) continue;
      if (!activity && run.ended == WallTime::max() && now_.read_at - period_.to < last_moments)
        finding.may_learn_more = true;
      if (sign > evidence.older_run) finding.writers.clear();
      evidence.older_run = std::max(evidence.older_run, sign);
      if (sign == evidence.older_run) finding.writers.push_back(run);
    }
    evidence.during_shell_call = has_uncounted_call_since(edited_at);
    // A call that plainly writes this file is as good a sign as a burst.
    if (!file_.call.empty() && file_.shell_call_began >= edited_at)
      evidence.newer_run = std::max(evidence.newer_run, Activity::Burst);
  }

  std::optional<Activity> activity_of(const RunSpan& run, const store::WriteCounts& counts) const {
    auto write = period_;
    write.other_changes_since =
        journal::first_change_after(database_, std::max(run.began, write.from - longest_lookback));
    auto activity = activity_during(counts, write, run.overhead_bytes + unsure_bytes_);
    // A file that was moved into place may have been written long before.
    const auto made = std::chrono::floor<Millis>(now_.info.modified);
    if (made < period_.from && made + file_clock_tick >= run.began) {
      const FileWrite earlier{made, made + file_clock_tick, period_.size, made};
      activity =
          std::max(activity, activity_during(counts, earlier, run.overhead_bytes + unsure_bytes_));
    }
    return activity;
  }

  bool has_uncounted_call_since(WallTime edited_at) const {
    return std::ranges::any_of(
        journal::shell_calls(database_), [&](const journal::ShellCall& call) {
          const auto is_its_run = [&](const RunSpan& run) {
            return run.row.from_prefix && in_one_conversation(run.row.caller, call.scope.caller) &&
                   run.began >= call.began && run.began <= call.ended;
          };
          return call.began >= edited_at && call.began <= period_.to &&
                 call.ended >= period_.from &&
                 (is_inside(call.scope.workspace, file_.path) ||
                  in_one_conversation(call.scope.caller, file_.editor)) &&
                 std::ranges::none_of(recent_, is_its_run);
        });
  }

  store::Sqlite& database_;
  RunList& runs_;
  const NewWrite& write_;
  const journal::TrackedFile& file_;
  const Snapshot& now_;
  FileWrite period_;
  std::uint64_t unsure_bytes_ = 0;
  std::vector<RunSpan> recent_;
  std::vector<RunSpan> possible_writers_;
};

}  // namespace

Finding examine_write(store::Sqlite& database, RunList& runs, const NewWrite& write,
                      const Content& current) {
  if (write.file.first == write.file.version) return {};
  return Examiner(database, runs, write).with_versions(current);
}

Finding examine_uncopied_write(store::Sqlite& database, RunList& runs, const NewWrite& write) {
  return Examiner(database, runs, write).without_versions();
}

std::optional<Activity> activity_at(const store::WriteCounts& counts, const Version& version) {
  // A count is asked for as a version is read, and often falls in that very millisecond.
  const auto complete = version.seen - Millis(version.seen > version.at + file_clock_tick ? 1 : 0);
  const auto to = std::min(complete, version.at + longest_single_write);
  return activity_during(counts, {version.at, to, version.size, version.at - last_moments});
}

WallTime time_of_write(const Snapshot& now, WallTime known) {
  if (now.info.kind != os::FileInfo::Kind::File) return now.read_at;
  const auto modified = std::chrono::floor<Millis>(now.info.modified);
  // A file that was moved into place, or copied with its times, has an mtime from before.
  const bool plausible = modified + file_clock_tick >= known && modified <= changed_at(now);
  return plausible ? modified : changed_at(now);
}

void ask_to_count_writes(const RunList& runs, const std::vector<store::RunRow>& rows, Millis wait) {
  if (rows.empty()) return;
  os::Loop loop;
  std::list<protocol::Channel> channels;
  std::set<const protocol::Channel*> awaited;
  const auto request = protocol::to_json(protocol::request::CountWrites{.store = wait > Millis(0)});
  for (const auto& row : rows) {
    auto socket = os::connect_endpoint(runs.folder_of(row).path());
    if (!socket) continue;
    auto& channel = channels.emplace_back(loop, std::move(*socket));
    channel.send(request);
    if (wait == Millis(0)) continue;
    awaited.insert(&channel);
    const auto done = [&awaited, &channel] { awaited.erase(&channel); };
    channel.listen([done](const Json& /*reply*/) { done(); }, done);
  }
  os::Timer timeout(loop);
  timeout.start(wait, [&] { awaited.clear(); });
  loop.run_until([&] { return awaited.empty(); });
}

Content kept_content(store::Sqlite& database, std::int64_t version) {
  auto content = journal::content_of(database, version);
  if (!content) throw store::SqlError(Errc::Damaged, "a kept version is damaged");
  return std::move(*content);
}

}  // namespace palms::guard
