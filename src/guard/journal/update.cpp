#include "guard/journal/update.hpp"

#include <algorithm>

#include "guard/coverage.hpp"
#include "guard/journal/resolution.hpp"
#include "guard/workspace/paths.hpp"
#include "os/file_use.hpp"
#include "textdiff/diff.hpp"

namespace palms::guard {
namespace {

using journal::Origin;
using ConflictState = journal::Conflict::State;

// For the rest of a file, and from an edit tool's write to its second hook.
constexpr Millis longest_pause{2000};
// A writer's output reaches the file in multiples of this, until its last piece.
constexpr std::size_t write_buffer_bytes = 4096;
constexpr std::string_view absent_stamp = "absent";

bool is_present(const Snapshot& snapshot) {
  return snapshot.info.kind == os::FileInfo::Kind::File;
}

std::string snapshot_stamp(const Snapshot& snapshot) {
  return is_present(snapshot) ? stamp_of(snapshot.info) : std::string(absent_stamp);
}

// Empty if the file was written too lately to tell a later change by its stamp.
std::string settled_stamp(const Snapshot& snapshot) {
  const bool fresh = snapshot.info.changed + (2 * file_clock_tick) >= snapshot.read_at;
  return fresh ? "" : snapshot_stamp(snapshot);
}

bool in_shell_call(const journal::TrackedFile& file) {
  return !file.call.empty() && file.shell_call_began != WallTime();
}

bool lacks_the_end_of(const std::string& text, const Content& whole) {
  if (!whole || text.size() >= whole->size()) return false;
  return !text.ends_with(textdiff::lines_of(*whole).back());
}

bool may_be_half_written(store::Sqlite& database, const Update& update, const Content& current) {
  const auto& path = update.change->path;
  const auto& now = update.change->now;
  const auto& text = now.content.value_or("");
  const auto& finding = update.finding;
  const bool fresh = now.read_at - now.info.changed < longest_pause;
  if (finding.verdict == Verdict::Meant)
    return fresh && text.size() % write_buffer_bytes == 0 && lacks_the_end_of(text, current);
  if (std::ranges::count(finding.writers, WallTime::max(), &RunSpan::ended) == 0) return false;
  const auto base = kept_content(database, finding.base);
  // A formatter may have changed the last line, but has hardly dropped a fifth of the file.
  const bool shrunk = text.size() * 5 < base.value_or("").size() * 4 || !text.ends_with('\n');
  return (fresh && shrunk && lacks_the_end_of(text, base)) || os::is_open_for_writing(path);
}

void plan_conflict(Update& update, const std::vector<journal::Conflict>& earlier) {
  const auto& finding = update.finding;
  if (finding.verdict == Verdict::Meant) return;
  journal::Conflict conflict{.path = update.change->path,
                             .base = finding.base,
                             .edited = update.tracked->version,
                             .state = finding.verdict == Verdict::Stale ? ConflictState::Repairing
                                      : finding.verdict == Verdict::Doubtful
                                          ? ConflictState::Doubtful
                                          : ConflictState::Open,
                             .at = update.change->now.read_at};
  for (const auto& run : finding.writers) conflict.run_ids.insert(run.row.run_id);
  for (const auto& other : earlier) {
    // A run whose version is held has not seen the file since.
    if (other.run_ids == conflict.run_ids && other.state == ConflictState::Open &&
        other.kind == task::Conflict::Kind::Held)
      conflict.base = std::min(conflict.base, other.base);
  }
  update.conflict = std::move(conflict);
}

void plan_copied(store::Sqlite& database, RunList& runs, Update& update, const NewWrite& write,
                 bool after_edit) {
  const auto& now = write.now;
  const auto current = kept_content(database, write.file.version);
  update.differs = current != now.content;
  if (!update.differs && settled_stamp(now).empty() && write.file.stamp.empty())
    update.action = Update::Action::None;
  if (!update.differs || now.content.value_or("").empty()) return;
  auto& finding = update.finding = examine_write(database, runs, write, current);
  const bool too_early = finding.verdict == Verdict::Doubtful && finding.may_learn_more;
  if (!after_edit && (too_early || may_be_half_written(database, update, current))) {
    update.action = Update::Action::Wait;
    return;
  }
  if (write.during_edit && finding.loses_an_edit) {
    // Only a merge is safe where the tool's own change may be part of the write.
    if (finding.verdict == Verdict::Stale &&
        !merge_contents(kept_content(database, finding.base), current, now.content)) {
      finding.verdict = Verdict::Doubtful;
    }
    if (!after_edit && finding.verdict != Verdict::Stale) update.action = Update::Action::Wait;
  }
  plan_conflict(update, write.conflicts);
  if (update.conflict && !after_edit) update.origin = Origin::Write;
}

void plan_uncopied(store::Sqlite& database, RunList& runs, Update& update, const NewWrite& write,
                   bool after_edit) {
  update.differs = write.file.stamp != snapshot_stamp(write.now);
  if (!update.differs || after_edit || in_shell_call(write.file)) return;
  if (write.during_edit) {
    update.action = Update::Action::Wait;
  } else if (write.now.info.size > 0) {
    update.finding = examine_uncopied_write(database, runs, write);
    plan_conflict(update, write.conflicts);
  }
}

void add_conflict(store::Sqlite& database, RunList& runs, const Update& update,
                  const journal::Conflict& conflict) {
  auto audience = update.finding.editors;
  for (const auto& run : update.finding.writers) {
    audience.merge(runs.callers_of(run.row));
    note_conflict(runs.folder_of(run.row));
    journal::set_flags(runs.home(), {.workspace = run.row.workspace});
  }
  for (const auto& caller : audience) journal::set_flags(runs.home(), {.caller = caller});
  const auto earlier = journal::conflicts_at(database, conflict.path);
  const auto id = journal::add_conflict(database, conflict, audience);
  for (const auto& other : earlier) {
    if (conflict.state != ConflictState::Doubtful || other.state != ConflictState::Doubtful)
      continue;
    if (other.run_ids != conflict.run_ids) continue;
    journal::copy_told(database, other.id, id);
    journal::remove_conflict(database, other.id);
  }
}

void record(store::Sqlite& database, RunList& runs, const Update& update,
            journal::TrackedFile& file) {
  const auto& now = update.change->now;
  auto conflict = update.conflict;
  const auto keep_aside = [&] {
    return journal::keep_version(database, file.path, now.content,
                                 {.at = time_of_write(now, file.seen),
                                  .seen = now.read_at,
                                  .origin = update.origin,
                                  .permissions = now.info.permissions});
  };
  if (file.version == 0) {
    file.stamp = snapshot_stamp(now);
    file.changing_since = {};
  } else if (conflict && conflict->state == ConflictState::Repairing) {
    conflict->written = keep_aside();
    file.stamp.clear();
  } else if (update.differs && update.origin == Origin::Write && now.info.size == 0) {
    if (!now.content) keep_aside();
    file.stamp = settled_stamp(now);
  } else {
    if (update.differs) close_conflicts_mended_by(database, file.path, now.content);
    advance(database, file, now, update.origin);
    if (conflict) conflict->written = conflict->result = file.version;
  }
  if (conflict) add_conflict(database, runs, update, *conflict);
}

}  // namespace

Update plan_update(store::Sqlite& database, RunList& runs, const FileChange& change,
                   bool after_edit) {
  const auto& now = change.now;
  Update update{&change, Update::Action::Record, journal::tracked_file(database, change.path)};
  if (!update.tracked) {
    update.differs = true;
    const auto guarded_then = [&](const RunSpan& run) {
      return run.mode != task::GuardMode::Off && run.ended >= time_of_write(now, {});
    };
    if (change.is_copy ||
        (!runs.guards(change.path, "") &&
         std::ranges::none_of(runs.recent(change.path, "", now.read_at), guarded_then))) {
      update.action = Update::Action::Copy;
    }
    return update;
  }
  auto file = *update.tracked;
  const auto conflicts = journal::conflicts_at(database, file.path);
  if (std::ranges::count(conflicts, ConflictState::Repairing, &journal::Conflict::state) > 0) {
    update.action = Update::Action::Recover;
  } else if (now.read_at <= file.seen && snapshot_stamp(now) != current_stamp(file.path)) {
    update.action = Update::Action::None;  // another process has seen a later version
  } else {
    if (file.changing_since == WallTime()) file.changing_since = change.began;
    if (after_edit || in_shell_call(file)) update.origin = Origin::Edit;
    const bool tool_is_due = !file.call.empty() && !in_shell_call(file) &&
                             now.read_at - now.info.changed < longest_pause;
    const NewWrite write{file, now, conflicts, after_edit || tool_is_due};
    (file.version != 0 ? plan_copied : plan_uncopied)(database, runs, update, write, after_edit);
    // The writer may be a run that could not be seen.
    if (update.differs && !after_edit && !runs.check_complete())
      update.action = Update::Action::Wait;
  }
  return update;
}

bool apply_update(store::Sqlite& database, RunList& runs, const Update& update) {
  if (update.action == Update::Action::None || update.action == Update::Action::Recover)
    return true;
  const auto& [path, now, previous, began, is_copy] = *update.change;
  if (update.action == Update::Action::Copy) {
    journal::TrackedFile untracked{.path = path};
    advance(database, untracked, now, Origin::Found);
    journal::trim_versions_of(database, path);
    return true;
  }
  const auto found = journal::tracked_file(database, path);
  const auto state_of = [](const std::optional<journal::TrackedFile>& file) {
    return file ? std::tuple(file->version, file->stamp, file->seen)
                : std::tuple(-1, "", WallTime());
  };
  if (state_of(found) != state_of(update.tracked)) return false;
  auto file = found.value_or(journal::TrackedFile{.path = path});
  if (update.action == Update::Action::Wait) {
    if (file.changing_since == WallTime())
      file.changing_since = began != WallTime() ? began : time_of_write(now, file.seen);
    journal::save(database, file);
    return true;
  }
  if (!found) {
    const Snapshot before{previous.value_or(now.content),
                          {.permissions = now.info.permissions},
                          time_of_write(now, {}) - file_clock_tick};
    advance(database, file, before, Origin::Found);
  }
  record(database, runs, update, file);
  journal::save(database, file);
  if (!update.differs) return true;
  std::set<std::string> workspaces;
  for (const auto& run : runs.live(path, file.editor)) {
    if (workspaces.insert(run.workspace).second)
      journal::set_flags(runs.home(), {.workspace = run.workspace});
  }
  journal::trim_versions_of(database, path);
  return true;
}

void advance(store::Sqlite& database, journal::TrackedFile& file, const Snapshot& now,
             journal::Origin origin) {
  const bool is_edit = origin == Origin::Edit;
  // A shell's edit dates from its call, so that the call's own run counts as having seen it.
  const auto at =
      is_edit && in_shell_call(file) ? file.shell_call_began : time_of_write(now, file.seen);
  file.version = journal::keep_version(database, file.path, now.content,
                                       {.at = at,
                                        .seen = now.read_at,
                                        .origin = origin,
                                        .editor = is_edit ? file.editor : "",
                                        .permissions = now.info.permissions});
  if (file.first == 0) file.first = file.version;
  file.stamp = settled_stamp(now);
  file.seen = now.read_at;
  file.modified = now.info.modified.time_since_epoch().count();
  file.changing_since = {};
}

std::string current_stamp(const std::string& path) {
  return snapshot_stamp({.info = os::link_info_of(path).value_or(os::FileInfo())});
}

}  // namespace palms::guard
