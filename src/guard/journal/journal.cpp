#include "guard/journal/journal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "guard/coverage.hpp"
#include "guard/journal/removals.hpp"
#include "guard/journal/resolution.hpp"
#include "guard/journal/update.hpp"
#include "guard/workspace/git.hpp"
#include "guard/workspace/paths.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "store/followers.hpp"

namespace palms::guard {
namespace {

constexpr std::int64_t most_rechecked_files = 256;
constexpr int most_check_attempts = 3;
// For all the files of one call. Past it, an ignored file is kept like any other.
constexpr Millis longest_ignore_check{400};

void note_uncovered(RunList& runs, const std::string& path, std::string cause) {
  if (const auto at = cause.find(path); at != std::string::npos)
    cause.replace(at, path.size(), "it");
  for (const auto& run : runs.live(path, "")) {
    note_gap(runs.folder_of(run), fmt::format("the write guard does not cover {}: {}",
                                              relative_to(run.workspace, path), cause));
  }
}

// Tells the runs that had started by then that their result may be out of date.
void note_agents_edit(RunList& runs, const std::string& path, WallTime edited_at) {
  for (const auto& row : runs.live(path, "")) {
    const auto name = relative_to(row.workspace, path);
    if (!is_new_edit(runs.folder_of(row), name)) continue;
    const auto& run = runs.span(row);
    if (run && run->began <= edited_at && run->mode != task::GuardMode::Off)
      note_edit(runs.folder_of(row), name);
  }
}

Snapshot without_content(const std::string& path) {
  const auto read_at = os::wall_now();
  return {.info = os::link_info_of(path).value_or(os::FileInfo()), .read_at = read_at};
}

bool has_open_conflict(store::Sqlite& database, const std::string& path) {
  return std::ranges::count(journal::conflicts_at(database, path), journal::Conflict::State::Open,
                            &journal::Conflict::state) > 0;
}

// A file that is outside every repository and workspace is not guarded.
bool is_exposed(RunList& runs, const journal::Scope& scope, const std::string& path) {
  if (runs.guards(path, "")) return true;
  return runs.guards(path, scope.caller) &&
         (is_inside(scope.workspace, path) || !repository_over(os::parent_of(path)).empty());
}

}  // namespace

store::State& Journal::database() {
  if (!database_)
    database_ = std::make_unique<store::State>(home(), journal::schema_in(home()), busy_timeout_);
  return *database_;
}

Result<> Journal::read(const store::State::Work& work) {
  if (!database_ && !os::exists(journal::schema_in(home()).path)) return {};
  auto read = database().read(work);
  note_damage();
  return read;
}

Result<> Journal::write(const store::State::Work& work) {
  auto written = database().write([&](store::Sqlite& sqlite) {
    work(sqlite);
    while (!journal::trim_versions_to(sqlite, journal::max_journal_bytes)) {
      const auto path = journal::least_needed_file(sqlite);
      if (path.empty())
        throw store::SqlError(Errc::NoSpace, "open conflicts fill it; resolve them");
      journal::untrack(sqlite, path);
      RunList runs(runs_);
      note_uncovered(runs, path, "the journal is full");
    }
  });
  note_damage();
  database().checkpoint_when_due();
  return written;
}

void Journal::note_damage() {
  if (database().repair_note() == noted_damage_) return;
  noted_damage_ = database().repair_note();
  for (const auto& run : RunList(runs_).unsettled())
    note_gap({home(), run.run_id},
             "the write guard's journal was damaged; earlier edits are not covered");
}

// A repair takes two transactions. The run's version is committed before the file is touched, so a
// crash loses nothing; and the file changes inside the second, so nobody takes that for a write.
Result<bool> Journal::update(RunList& runs, std::span<const FileChange> changes, bool after_edit) {
  std::vector<Update> updates;
  std::vector<std::string> again;
  auto done = database().read([&](store::Sqlite& sqlite) {
    updates.clear();
    for (const auto& change : changes)
      updates.push_back(plan_update(sqlite, runs, change, after_edit));
  });
  if (done &&
      std::ranges::count(updates, Update::Action::None, &Update::action) < std::ssize(updates)) {
    done = write([&](store::Sqlite& sqlite) {
      again.clear();
      for (const auto& update : updates) {
        if (!apply_update(sqlite, runs, update)) again.push_back(update.change->path);
      }
    });
  }
  bool waits = false;
  bool has_news = false;
  std::vector<store::RunRow> to_count;
  for (const auto& update : updates) {
    const auto& path = update.change->path;
    const bool recovers = update.action == Update::Action::Recover;
    waits = waits || update.action == Update::Action::Wait;
    has_news = has_news || update.conflict || recovers;
    if (done && (recovers || (update.conflict && update.finding.verdict == Verdict::Stale))) {
      done = write([&](store::Sqlite& sqlite) {
        if (!finish_repair(sqlite, path) || recovers) again.push_back(path);
      });
    }
    if (update.action != Update::Action::Record || !update.differs || after_edit) continue;
    const auto file = update.tracked.value_or(journal::TrackedFile());
    if (update.origin == journal::Origin::Edit && file.version != 0)
      note_agents_edit(runs, path, file.shell_call_began);
    if (to_count.empty()) to_count = runs.live(path, file.editor);
  }
  ask_to_count_writes(runs, to_count);
  if (!done) note_uncovered(runs, changes.front().path, done.error().message);
  PALMS_TRY(done);
  if (has_news) {
    PALMS_TRY(read([&](store::Sqlite& sqlite) {
      for (const auto& caller : journal::callers_to_tell(sqlite))
        store::poke_followers(home(), caller);
    }));
  }
  if (again.empty()) return waits;
  if (attempts_ >= most_check_attempts) return true;
  ++attempts_;
  const auto later = check_files(runs, again, after_edit);
  --attempts_;
  return later.map([&](bool also_waits) { return waits || also_waits; });
}

// For tracked files. One that can no longer be copied is tracked without a copy from then on.
Result<bool> Journal::check_files(RunList& runs, const std::vector<std::string>& paths,
                                  bool after_edit) {
  bool waits = false;
  for (const auto& path : paths) {
    std::optional<journal::TrackedFile> file;
    auto limit = max_version_bytes;
    PALMS_TRY(read([&](store::Sqlite& sqlite) {
      file = journal::tracked_file(sqlite, path);
      if (file && !after_edit && journal::size_of(sqlite, file->first) < max_untracked_bytes / 2)
        limit = max_untracked_bytes;
    }));
    if (!file) continue;
    auto now = file->version != 0 ? read_snapshot(path, limit) : without_content(path);
    if (!now && now.error().code == Errc::Exists) {
      waits = true;
      continue;
    }
    if (!now) {
      note_uncovered(runs, path, now.error().message);
      file->first = file->version = 0;
      PALMS_TRY(write([&](store::Sqlite& sqlite) { journal::save(sqlite, *file); }));
      now = without_content(path);
    }
    const FileChange change{path, std::move(*now)};
    const auto left = update(runs, {&change, 1}, after_edit);
    PALMS_TRY(left);
    waits = waits || *left;
  }
  return waits;
}

Result<bool> Journal::record(std::span<const FileChange> changes) {
  if (changes.empty()) return false;
  RunList runs(runs_);
  return update(runs, changes, false);
}

bool Journal::tracks(const std::string& path) {
  bool found = false;
  (void)read(
      [&](store::Sqlite& sqlite) { found = journal::tracked_file(sqlite, path).has_value(); });
  return found;
}

Result<bool> Journal::recheck(const journal::Scope& scope) {
  if (!journal::is_flagged(home(), scope)) return false;
  RunList runs(runs_);
  std::vector<journal::TrackedFile> files;
  PALMS_TRY(read([&](store::Sqlite& sqlite) {
    files = journal::tracked_files(sqlite, most_rechecked_files);
  }));
  std::vector<std::string> changed;
  std::vector<std::string> safe;
  for (const auto& file : files) {
    // The runs first: one that is gone before the file is looked at cannot write it afterwards.
    if (!runs.guards(file.path, file.editor)) safe.push_back(file.path);
    if (file.stamp != current_stamp(file.path)) changed.push_back(file.path);
  }
  auto waits = check_files(runs, changed, false);
  if (waits && *waits) PALMS_TRY(runs.check_complete());
  if (waits && !*waits && (files.empty() || !safe.empty())) PALMS_TRY(forget(scope, safe));
  return waits;
}

Result<> Journal::forget(const journal::Scope& scope, const std::vector<std::string>& paths) {
  return write([&](store::Sqlite& sqlite) {
    RunList runs(runs_);  // afresh, since a new run and an edit may have come meanwhile
    std::size_t in_conflict = 0;
    for (const auto& path : paths) {
      const auto file = journal::tracked_file(sqlite, path);
      if (!file || runs.guards(path, file->editor)) continue;
      warn_of_removal(sqlite, runs, *file);
      has_open_conflict(sqlite, path) ? void(++in_conflict) : journal::untrack(sqlite, path);
    }
    if (journal::tracked_files(sqlite, most_rechecked_files).size() > in_conflict) return;
    const auto untold = journal::callers_to_tell(sqlite);
    if (untold.empty() && journal::open_conflicts(sqlite).empty())
      return journal::clear_all_flags(home());
    for (const auto& part : {journal::Scope{scope.workspace, ""}, {"", scope.caller}}) {
      if (!untold.contains(part.caller) && journal::open_conflicts(sqlite, &part).empty())
        journal::clear_flags(home(), part);
    }
  });
}

Result<> Journal::call_begins(const ToolCall& call, const std::vector<std::string>& paths) {
  RunList runs(runs_);
  const auto began = os::wall_now();
  const auto deadline = os::awake_now() + longest_ignore_check;
  std::vector<std::pair<std::string, std::optional<Snapshot>>> exposed;
  for (const auto& path : paths) {
    if (!is_exposed(runs, call.scope, path)) continue;
    auto& first = exposed.emplace_back(path, std::nullopt).second;
    if (tracks(path) || is_ignored(path, deadline - os::awake_now())) continue;
    auto now = read_snapshot(path);
    if (now) first = std::move(*now);
    if (!now) note_uncovered(runs, path, now.error().message);
  }
  if (exposed.empty() && !(call.is_shell && journal::is_flagged(home(), call.scope))) return {};
  const auto live = exposed.empty() ? std::vector<store::RunRow>()
                                    : runs.live(exposed.front().first, call.scope.caller);
  ask_to_count_writes(runs, live);
  auto done = write([&](store::Sqlite& sqlite) {
    if (call.is_shell) journal::add_shell_call(sqlite, call.id, {call.scope, began});
    for (const auto& [path, first] : exposed) {
      const auto found = journal::tracked_file(sqlite, path);
      auto file = found.value_or(journal::TrackedFile{.path = path, .stamp = current_stamp(path)});
      if (!found && first) advance(sqlite, file, *first, journal::Origin::Found);
      if (file.changing_since == WallTime()) file.seen = began;  // it has just been rechecked
      file.editor = call.scope.caller;
      file.call = call.id;
      file.shell_call_began = call.is_shell ? began : WallTime();
      journal::save(sqlite, file);
      journal::set_flags(home(), call.scope);
    }
  });
  if (!done && !exposed.empty()) note_uncovered(runs, exposed[0].first, done.error().message);
  return done;
}

Result<> Journal::call_ends(const ToolCall& call, const std::vector<std::string>& edited) {
  RunList runs(runs_);
  const bool flagged = journal::is_flagged(home(), call.scope);
  if (flagged) PALMS_TRY(call.is_shell ? recheck(call.scope) : check_files(runs, edited, true));
  std::set<std::string> uncopied;
  if (flagged) {
    PALMS_TRY(write([&](store::Sqlite& sqlite) {
      for (const auto& path : edited) {
        const auto file = journal::tracked_file(sqlite, path);
        if (file && file->version == 0) uncopied.insert(path);
        // The daemon may have been the first to see the edit.
        if (file) journal::mark_as_edit(sqlite, file->version, call.scope.caller);
      }
      journal::end_calls(sqlite, call.scope.caller, call.id, os::wall_now());
    }));
  }
  for (const auto& path : edited) {
    if (!uncopied.contains(path)) note_agents_edit(runs, path, WallTime::max());
  }
  return {};
}

Result<> Journal::change_file(const std::string& path, const Snapshot& current,
                              const Content& content, std::optional<int> permissions) {
  const auto keep = [&](store::Sqlite& sqlite, const Snapshot& now, journal::Origin origin) {
    const auto found = journal::tracked_file(sqlite, path);
    auto file = found.value_or(journal::TrackedFile{.path = path});
    if (found && file.seen > now.read_at) return;
    advance(sqlite, file, now,
            found || origin == journal::Origin::Palms ? origin : journal::Origin::Found);
    file.stamp.clear();
    journal::save(sqlite, file);
    journal::trim_versions_of(sqlite, path);
  };
  // As for a repair, in two transactions.
  PALMS_TRY(write([&](store::Sqlite& sqlite) { keep(sqlite, current, journal::Origin::Write); }));
  RunList runs(runs_);
  const auto live = runs.live(path, "");
  ask_to_count_writes(runs, live);
  std::optional<Result<>> replaced;
  const auto recorded = write([&](store::Sqlite& sqlite) {
    if (!replaced) replaced = replace_user_file(path, current, content, permissions);
    if (!*replaced) return;
    keep(sqlite, {content, without_content(path).info, os::wall_now()}, journal::Origin::Palms);
    close_conflicts_mended_by(sqlite, path, content);
    for (const auto& run : live) journal::set_flags(home(), {.workspace = run.workspace});
    if (live.empty() && !has_open_conflict(sqlite, path)) journal::untrack(sqlite, path);
  });
  return replaced.value_or(recorded);
}

}  // namespace palms::guard
