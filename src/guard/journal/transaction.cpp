#include "guard/journal/transaction.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "guard/coverage.hpp"
#include "guard/journal/conflicts.hpp"
#include "guard/journal/shell_calls.hpp"
#include "guard/workspace/head.hpp"
#include "guard/workspace/paths.hpp"
#include "os/path.hpp"
#include "os/system.hpp"

namespace palms::guard {
namespace {

// An edit's second hook follows its write at once. Without one, the edit was refused or failed.
constexpr std::chrono::seconds longest_edit{5};
constexpr std::size_t marks_per_edit = 100;
constexpr std::string_view absent_stamp = "absent";

std::string_view text_in(const Content& content) {
  return content ? std::string_view(*content) : std::string_view();
}

Content kept_content(store::Sqlite& database, std::int64_t version) {
  auto content = content_of(database, version);
  if (!content) throw store::SqlError(Errc::Damaged, "a kept version is damaged");
  return std::move(*content);
}

// As current_stamp, but empty if the file was written too lately to tell a later change by it.
std::string settled_stamp(const Snapshot& snapshot) {
  if (!snapshot.content) return std::string(absent_stamp);
  return snapshot.info.changed + (2 * file_clock_tick) < snapshot.read_at ? stamp_of(snapshot.info)
                                                                          : "";
}

}  // namespace

// A deletion is dated by the last change of its folder, which may be a later one.
Period period_of_write(const std::string& path, const Snapshot& now, WallTime known) {
  auto info = now.info;
  for (auto folder = path; !now.content && folder != os::parent_of(folder);) {
    folder = os::parent_of(folder);
    const auto found = os::info_of(folder);
    if (!found) continue;
    info = *found;
    break;
  }
  const auto changed = std::min(std::chrono::floor<Millis>(info.changed), now.read_at);
  const auto modified = std::chrono::floor<Millis>(info.modified);
  // A file that was moved into place, or copied with its times, has an mtime from before.
  const bool plausible = modified + file_clock_tick >= known && modified <= changed;
  return {plausible ? modified : changed, std::min(changed + file_clock_tick, now.read_at)};
}

std::string current_stamp(const std::string& path) {
  const auto info = os::link_info_of(path);
  return info ? stamp_of(*info) : std::string(absent_stamp);
}

std::string gap_warning(const std::string& workspace, const std::string& path, std::string cause) {
  if (const auto at = cause.find(path); at != std::string::npos)
    cause.replace(at, path.size(), "it");
  return fmt::format("the write guard does not cover {}: {}", relative_to(workspace, path), cause);
}

TrackedFile JournalTransaction::begin(const std::string& path, const Snapshot& first) {
  grew_ = true;
  return {.path = path,
          .version = keep_version(database, path, first.content, first.read_at, Origin::Found,
                                  first.info.permissions),
          .stamp = settled_stamp(first),
          .read_at = first.read_at};
}

Judgement JournalTransaction::judge(const TrackedFile& trail, Revision& revision,
                                    const Snapshot& now) {
  const auto write = period_of_write(trail.path, now, trail.read_at);
  const auto runs = roster.lately(trail.path, trail.run_ids);
  const auto calls = shell_calls_near(database, trail.path, trail.editor);
  // Only the last write has a date. A run may have rewritten what another had left before it.
  const bool may_hide_another = !now.content || std::ranges::any_of(runs, [&](const RunSpan& run) {
    return run.at_work && run.may_write && !run.until_stopped && run.at_work->from <= write.to &&
           run.at_work->to >= write.from;
  });
  return judge_write(revision, trail.marks, text_in(now.content).empty(), [&](Edit edit) {
    auto blame = blame_for(edit, write, runs, calls);
    if (blame && edit.hooked) blame->names_file = roster.any_names(blame->run_ids, trail.path);
    if (blame || !may_hide_another) return blame;
    // The loss may have come at any time since the file was last seen, so nothing is sure.
    edit.hooked = false;
    return blame_for(edit, {trail.read_at - file_clock_tick, write.to}, runs, calls);
  });
}

void JournalTransaction::report(const TrackedFile& trail, const Loss& loss, std::int64_t written) {
  auto callers = loss.editors;
  for (const auto& run : roster.lately(trail.path, loss.run_ids)) {
    if (!loss.run_ids.contains(run.run_id)) continue;
    callers.merge(roster.callers_of(run.run_id));
    flag({.workspace = run.workspace});
  }
  open_conflict(database,
                {0, trail.path, loss.kind, loss.base, trail.version, written, loss.run_ids},
                callers);
  for (const auto& caller : callers) flag({.caller = caller});
  audience_.merge(callers);
}

// An edit that no run was at work for cannot be lost to one.
void JournalTransaction::mark(TrackedFile& trail, std::vector<EditedHunk> marks) {
  if (marks.empty()) return;
  const auto edit = marks.front().edit;
  bool exposed = false;
  for (const auto& run : roster.lately(trail.path)) {
    if (!run.at_work || run.mode != task::GuardMode::Journal) continue;
    if (run.at_work->from > edit.at || run.at_work->to < edit.at - file_clock_tick) continue;
    if (run.until_stopped && !edit.hooked) continue;
    exposed = true;
    trail.run_ids.insert(run.run_id);
  }
  if (!exposed) return;
  for (auto& added : marks) trail.marks.push_back(std::move(added));
}

// An edit that is back can be lost again.
void JournalTransaction::close_mended(TrackedFile& trail, const std::vector<Conflict>& conflicts,
                                      const Snapshot& now) {
  for (const auto& conflict : conflicts) {
    const auto base = kept_content(database, conflict.base);
    const auto edited = kept_content(database, conflict.edited);
    if (now.content.has_value() != edited.has_value() ||
        !has_edit(text_in(now.content), text_in(base), text_in(edited))) {
      continue;
    }
    close_conflict(database, conflict.id);
    const Edit edit{period_of_write(trail.path, now, trail.read_at).to,
                    conflict.kind == task::Conflict::Kind::Overwritten, trail.editor,
                    conflict.base};
    const auto marks = Revision(text_in(base), text_in(edited)).marks(edit, marks_per_edit);
    mark(trail, Revision(text_in(edited), text_in(now.content)).carry(marks));
  }
}

void JournalTransaction::follow_change(TrackedFile& trail, const Content& old, const Snapshot& now,
                                       Origin origin, std::int64_t version) {
  const bool hooked = origin == Origin::Edit || origin == Origin::Palms;
  // Nobody can hold a stale copy of a file that has only just appeared.
  const bool passing = !hooked && (old ? !now.content && trail.fleeting : trail.marks.empty());
  trail.fleeting = !hooked && (trail.fleeting || passing);
  if (passing || origin == Origin::Checkout) return trail.marks.clear();
  Revision revision(text_in(old), text_in(now.content));
  if (hooked) {
    trail.marks = revision.carry(trail.marks);
  } else if (!trail.marks.empty()) {
    auto judgement = judge(trail, revision, now);
    trail.marks = std::move(judgement.marks);
    // A version that lost an edit is no edit itself.
    if (auto& loss = judgement.loss) {
      loss->base = version_read(*loss, text_in(now.content), [&](std::int64_t base) {
        return kept_content(database, base).value_or("");
      });
      return report(trail, *loss, version);
    }
  }
  const auto at = hooked ? now.read_at : period_of_write(trail.path, now, trail.read_at).to;
  mark(trail,
       revision.marks({at, hooked, hooked ? trail.editor : "", trail.version}, marks_per_edit));
}

void JournalTransaction::advance(TrackedFile& trail, const Snapshot& now, Origin origin) {
  if (const auto old = kept_content(database, trail.version); old != now.content) {
    const auto write = period_of_write(trail.path, now, trail.read_at);
    if (origin == Origin::Write &&
        head_moved_with(trail.path,
                        {now.content ? write.from : trail.read_at - file_clock_tick, write.to})) {
      origin = Origin::Checkout;
    }
    const auto version =
        keep_version(database, trail.path, now.content, write.from, origin, now.info.permissions);
    grew_ = true;
    const auto earlier = conflicts_at(database, trail.path);
    follow_change(trail, old, now, origin, version);
    close_mended(trail, earlier, now);
    trail.version = version;
  }
  trail.stamp = settled_stamp(now);
  trail.read_at = now.read_at;
}

bool JournalTransaction::may_be_half_written(const TrackedFile& trail, const Snapshot& now) {
  if (!now.content) return false;
  if (now.content->size() % write_buffer_bytes != 0 && trail.stamp != unfinished_stamp)
    return false;
  const auto old = kept_content(database, trail.version).value_or("");
  if (now.content->size() >= old.size() || now.content->ends_with(textdiff::lines_of(old).back()))
    return false;
  // A file can be seen emptied before its times have changed.
  const auto since = std::max(period_of_write(trail.path, now, trail.read_at).from, trail.read_at);
  bool any_live = false;
  for (const auto& run : roster.lately(trail.path, trail.run_ids)) {
    if (!run.at_work || run.until_stopped || run.at_work->to < since) continue;
    const bool live = run.at_work->to == WallTime::max();
    if (!live && run.may_write && run.at_work->from <= since + file_clock_tick) return false;
    any_live = any_live || live;
  }
  return any_live;
}

void JournalTransaction::observe(TrackedFile& trail, const Snapshot& now) {
  if (may_be_half_written(trail, now)) {
    trail.stamp = unfinished_stamp;
    return;
  }
  advance(trail, now, Origin::Write);
}

void JournalTransaction::reclaim(TrackedFile& trail, const Snapshot& now) {
  if (kept_content(database, trail.version) != now.content) return;
  for (const auto& conflict : conflicts_at(database, trail.path)) {
    if (conflict.written == trail.version) close_conflict(database, conflict.id);
  }
  std::erase_if(trail.marks,
                [&](const EditedHunk& made) { return made.edit.base >= trail.editing_from; });
  const auto before = kept_content(database, trail.editing_from);
  Revision revision(text_in(before), text_in(now.content));
  mark(trail,
       revision.marks({now.read_at, true, trail.editor, trail.editing_from}, marks_per_edit));
  trail.fleeting = false;
}

void JournalTransaction::finish(TrackedFile trail) {
  const auto path = trail.path;
  std::set<std::string> at_work;
  bool wanted = !roster.guarded(path).empty() || !roster.complete();
  for (const auto& run : roster.lately(path, trail.run_ids)) {
    // A run that ended since this look at the file may have written it once more.
    if (run.at_work && run.at_work->to < trail.read_at - file_clock_tick) continue;
    if (run.mode == task::GuardMode::Off) continue;
    wanted = wanted || trail.run_ids.contains(run.run_id);
    at_work.insert(run.run_id);
    flag({.workspace = run.workspace});
  }
  std::erase_if(trail.run_ids, [&](const std::string& id) { return !at_work.contains(id); });
  if (trail.run_ids.empty()) trail.marks.clear();
  if (!wanted) trail.editing_from = 0;
  if (wanted || !conflicts_at(database, path).empty()) {
    flag({.caller = trail.editor});
    save_trail(database, std::move(trail));
  } else {
    drop_trail(database, path);
  }
  trim_versions_of(database, path);
}

void JournalTransaction::flag(const Scope& scope) {
  if (const auto made = open_business(home_, scope); !made)
    throw store::SqlError(made.error().code, made.error().message);
}

void JournalTransaction::note_gap(const std::string& path, const std::string& cause) {
  for (const auto& run : roster.guarded(path))
    guard::note_gap({home_, run.run_id}, gap_warning(run.workspace, path, cause));
}

void JournalTransaction::trim() {
  while (grew_ && !trim_versions_to(database, max_journal_bytes)) {
    std::string path;
    if (auto rows = database.query("SELECT path FROM trails WHERE path NOT IN (SELECT path FROM "
                                   "conflicts) ORDER BY reread, read_at LIMIT 1");
        rows.next()) {
      path = rows.text(0);
    }
    if (path.empty()) throw store::SqlError(Errc::NoSpace, "open conflicts fill it; resolve them");
    drop_trail(database, path);
    note_gap(path, "the journal is full");
  }
}

bool may_be_the_edit(const TrackedFile& trail, const Snapshot& now) {
  return trail.editing_from != 0 &&
         now.read_at - period_of_write(trail.path, now, trail.read_at).to < longest_edit;
}

void give_up(JournalTransaction& pass, const std::string& path, const Error& error) {
  if (error.code == Errc::Exists) return;  // it is being written, and the next look will see it
  auto trail = load_trail(pass.database, path);
  const auto warning = [&](const RunSpan& run) {
    note_gap({pass.home(), run.run_id}, gap_warning(run.workspace, path, error.message));
  };
  if (!trail || trail->run_ids.empty()) pass.note_gap(path, error.message);
  if (!trail) return;
  for (const auto& run : pass.roster.lately(path, trail->run_ids)) {
    if (trail->run_ids.contains(run.run_id)) warning(run);
  }
  if (conflicts_at(pass.database, path).empty()) return drop_trail(pass.database, path);
  trail->stamp = current_stamp(path);
  trail->marks.clear();
  trail->editing_from = 0;
  save_trail(pass.database, std::move(*trail));
}

}  // namespace palms::guard
