#include "guard/journal.hpp"

#include <fmt/format.h>

#include "guard/conflicts.hpp"
#include "guard/coverage.hpp"
#include "guard/journal_schema.hpp"
#include "guard/pass.hpp"
#include "guard/paths.hpp"
#include "guard/shell_calls.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "store/followers.hpp"

namespace palms::guard {
namespace {

// An edit's second hook follows its write at once. Without one, the edit was refused or failed.
constexpr std::chrono::seconds longest_edit{5};
constexpr Millis settling_time{50};
constexpr Millis longest_recheck{400};
constexpr Millis longest_last_look{5000};
constexpr std::size_t rechecks_per_pass = 64;

// A writer that empties or removes the file first may be in the middle of its work.
Result<Snapshot> read_settled(const std::string& path, const std::string& known_stamp) {
  auto now = read_snapshot(path);
  if (!now || current_stamp(path) == known_stamp) return now;
  if (now->content && now->content->size() % write_buffer_bytes != 0) return now;
  const auto age = now->read_at - period_of_write(path, *now, {}).from;
  if (age >= settling_time) return now;
  os::pause_for(settling_time - age);
  return read_snapshot(path);
}

bool may_be_the_edit(const Trail& trail, const Snapshot& now) {
  return trail.editing_from != 0 &&
         now.read_at - period_of_write(trail.path, now, trail.read_at).to < longest_edit;
}

// A file that cannot be kept is followed no further, unless it has a conflict.
void give_up(Pass& pass, const std::string& path, const Error& error) {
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

void take_sighting(Pass& pass, const Sighting& sighting) {
  const auto& now = sighting.now;
  auto trail = load_trail(pass.database, sighting.path);
  if (trail) {
    // A hook may have taken in a newer version since the daemon read this one.
    const bool outdated = now.read_at <= trail->read_at;
    if (outdated && (!now.content || stamp_of(now.info) != current_stamp(sighting.path))) return;
    if (may_be_the_edit(*trail, now)) return;
  } else {
    const auto written = period_of_write(sighting.path, now, WallTime::max()).from;
    if (!pass.roster.was_guarded(sighting.path, written)) return;
    trail = pass.begin(
        sighting.path,
        sighting.previous
            ? Snapshot{*sighting.previous, {.permissions = now.info.permissions}, written}
            : now);
  }
  pass.observe(*trail, now);
  pass.finish(std::move(*trail));
}

void look_again(Pass& pass, const std::string& path, bool last_look) {
  auto trail = load_trail(pass.database, path);
  if (!trail) return;
  const bool guarded = !pass.roster.guarded(path).empty();
  const auto now = guarded ? read_settled(path, trail->stamp) : read_snapshot(path);
  if (!now) return give_up(pass, path, now.error());
  if (guarded && !last_look && may_be_the_edit(*trail, *now)) return;
  pass.observe(*trail, *now);
  pass.finish(std::move(*trail));
}

// Warns the runs that were at work before `began`.
void note_agents_edit(Pass& pass, const std::string& path, WallTime began) {
  for (const auto& run : pass.roster.guarded(path)) {
    if (run.at_work && run.at_work->from <= began)
      note_edit({pass.home(), run.run_id}, relative_to(run.workspace, path));
  }
}

// Returns the file's version, unless it cannot be kept or is in the middle of an edit.
std::optional<std::int64_t> follow_for_call(Pass& pass, const std::string& caller,
                                            const std::string& path) {
  const auto now = read_snapshot(path);
  if (!now) return std::nullopt;
  auto trail = load_trail(pass.database, path);
  if (!trail) trail = pass.begin(path, *now);
  if (may_be_the_edit(*trail, *now) && trail->editor != caller) return std::nullopt;
  pass.advance(*trail, *now, Origin::Write);
  trail->editor = caller;
  trail->editing_from = 0;
  const auto version = trail->version;
  pass.finish(std::move(*trail));
  return version;
}

void take_shell_write(Pass& pass, const std::string& caller, const ShellWrite& write) {
  const auto version = follow_for_call(pass, caller, write.path);
  if (!version || *version == write.version) return;
  pass.database.run("UPDATE marks SET caller = ? WHERE path = ? AND base >= ? AND caller = ''",
                    caller, write.path, write.version);
  note_agents_edit(pass, write.path, write.began);
}

void close_finished_business(Pass& pass, const Scope& scope) {
  if (!pass.database.query("SELECT 1 FROM trails UNION ALL SELECT 1 FROM conflicts").next())
    return close_all_business(pass.home());
  for (const auto& part : {Scope{.workspace = scope.workspace}, Scope{.caller = scope.caller}}) {
    if (followed_in(pass.database, part, true).empty() && conflicts_in(pass.database, part).empty())
      close_business(pass.home(), part);
  }
}

}  // namespace

store::State& Journal::database() {
  if (!database_)
    database_ = std::make_unique<store::State>(home(), journal_schema(home()), patience_);
  return *database_;
}

Result<> Journal::read(const store::State::Work& work) {
  if (!database_ && !os::exists(journal_schema(home()).path)) return {};
  auto read = database().read(work);
  note_damage();
  return read;
}

Result<> Journal::write(const store::State::Work& work) {
  auto written = database().write(work);
  note_damage();
  database().checkpoint_when_due();
  return written;
}

Result<> Journal::update(Roster& roster, const std::function<void(Pass&)>& work) {
  std::set<std::string> audience;
  const auto written = write([&](store::Sqlite& sqlite) {
    Pass pass(sqlite, home(), roster);
    work(pass);
    pass.trim();
    audience = pass.audience();
  });
  PALMS_TRY(written);
  for (const auto& caller : audience) store::poke_followers(home(), caller);
  return {};
}

void Journal::note_damage() {
  if (database().repair_note() == noted_damage_) return;
  noted_damage_ = database().repair_note();
  for (const auto& run_id : Roster(runs_).unsettled())
    guard::note_gap({home(), run_id},
                    "the write guard's journal was damaged; earlier edits are not covered");
}

void Journal::note_gap(const std::string& workspace, const std::string& warning) {
  for (const auto& run : Roster(runs_).guarded(os::join(workspace, ".")))
    guard::note_gap({home(), run.run_id}, warning);
}

Result<> Journal::update_file(const std::string& path, const std::function<void(Pass&)>& work) {
  Roster roster(runs_);
  auto done = update(roster, work);
  if (done) return {};
  for (const auto& run : roster.guarded(path))
    guard::note_gap({home(), run.run_id}, gap_warning(run.workspace, path, done.error().message));
  return done;
}

Result<> Journal::record(std::span<const Sighting> sightings) {
  if (sightings.empty()) return {};
  return update_file(sightings.front().path, [&](Pass& pass) {
    for (const auto& sighting : sightings) take_sighting(pass, sighting);
  });
}

Result<> Journal::before_edit(const std::string& caller, const std::string& path) {
  return update_file(path, [&](Pass& pass) {
    const auto now = read_snapshot(path);
    if (!now) return give_up(pass, path, now.error());
    auto trail = load_trail(pass.database, path);
    if (!trail) trail = pass.begin(path, *now);
    pass.advance(*trail, *now, Origin::Write);
    trail->editor = caller;
    trail->editing_from = trail->version;
    pass.finish(std::move(*trail));
  });
}

Result<> Journal::after_edit(const std::string& caller, const std::string& path) {
  return update_file(path, [&](Pass& pass) {
    const auto now = read_snapshot(path);
    auto trail = load_trail(pass.database, path);
    if (!now) give_up(pass, path, now.error());
    // Without the first hook, only the daemon knows the version before, and it needs a new trail.
    if (now && trail) {
      const auto from = trail->editing_from;
      trail->editor = caller;
      if (from != 0 && from != trail->version) pass.reclaim(*trail, *now);
      pass.advance(*trail, *now, Origin::Edit);
      const bool changed = trail->version != from;
      trail->editing_from = 0;
      pass.finish(std::move(*trail));
      if (!changed) return;
    }
    note_agents_edit(pass, path, WallTime::max());
  });
}

Result<> Journal::edit_failed(const std::string& caller, const std::string& path) {
  return write([&](store::Sqlite& sqlite) {
    sqlite.run("UPDATE trails SET editing_from = 0 WHERE path = ? AND editor = ?", path, caller);
  });
}

Result<> Journal::shell_began(const Scope& scope, const std::string& call,
                              std::span<const std::string> paths) {
  Roster roster(runs_);
  return update(roster, [&](Pass& pass) {
    std::vector<ShellWrite> writes;
    // First, since what was written before this call cannot be its doing.
    for (const auto& path : paths) {
      if (const auto version = follow_for_call(pass, scope.caller, path))
        writes.push_back({path, *version, os::wall_now()});
    }
    add_shell_call(pass.database, scope, call);
    for (const auto& planned : writes) add_shell_write(pass.database, scope.caller, call, planned);
  });
}

Result<> Journal::shell_ended(const std::string& caller, const std::string& call) {
  Roster roster(runs_);
  return update(roster, [&](Pass& pass) {
    end_shell_call(pass.database, caller, call);
    for (const auto& planned : take_shell_writes(pass.database, caller, call))
      take_shell_write(pass, caller, planned);
  });
}

Result<> Journal::caller_rests(const std::string& caller) {
  return write([&](store::Sqlite& sqlite) {
    end_shell_calls(sqlite, caller);
    sqlite.run("UPDATE trails SET editing_from = 0 WHERE reread AND editing_from AND editor = ?",
               caller);
  });
}

Result<> Journal::bequeath(const std::string& caller, const std::string& heir) {
  return write([&](store::Sqlite& sqlite) {
    sqlite.run("UPDATE marks SET caller = ? WHERE caller = ?", heir, caller);
    sqlite.run("UPDATE trails SET editor = ? WHERE reread AND editor = ?", heir, caller);
    sqlite.run(
        "UPDATE OR IGNORE audience SET caller = ?, teller = NULL WHERE caller = ? AND NOT told",
        heir, caller);
    if (open_business(home(), {.caller = heir})) close_business(home(), {.caller = caller});
  });
}

Result<> Journal::recheck(const Scope& scope, bool last_look) {
  if (!has_business(home(), scope)) return {};
  const auto deadline = os::awake_now() + (last_look ? longest_last_look : longest_recheck);
  Roster roster(runs_);
  const bool quiet = roster.guarded(os::join(scope.workspace, ".")).empty();
  std::vector<Followed> files;
  PALMS_TRY(
      read([&](store::Sqlite& sqlite) { files = followed_in(sqlite, scope, quiet || last_look); }));
  std::vector<std::string> due;
  for (const auto& file : files) {
    const bool over = !file.idle && roster.guarded(file.path).empty();
    if (over || (file.reread && file.stamp != current_stamp(file.path))) due.push_back(file.path);
  }
  if (due.empty() && !files.empty()) return {};
  std::span rest(due);
  do {
    const auto batch = rest.first(std::min(rest.size(), rechecks_per_pass));
    rest = rest.subspan(batch.size());
    PALMS_TRY(update(roster, [&](Pass& pass) {
      for (const auto& path : batch) look_again(pass, path, last_look);
      if (rest.empty() && quiet) close_finished_business(pass, scope);
    }));
  } while (!rest.empty() && os::awake_now() < deadline);
  return {};
}

Result<> Journal::change_file(const std::string& path, const Snapshot& current,
                              const Content& content, std::optional<int> permissions) {
  Roster roster(runs_);
  // Committed before the file is touched, so that a crash in between loses nothing.
  PALMS_TRY(update(roster, [&](Pass& pass) {
    auto trail = load_trail(pass.database, path);
    if (!trail) trail = pass.begin(path, current);
    if (trail->read_at <= current.read_at) pass.advance(*trail, current, Origin::Write);
    pass.finish(std::move(*trail));
  }));
  // Inside a transaction, so that no other look takes the new version for somebody else's.
  std::optional<Result<>> replaced;
  const auto recorded = update(roster, [&](Pass& pass) {
    auto trail = load_trail(pass.database, path);
    if (!trail) trail = pass.begin(path, current);
    if (!replaced) replaced = replace_user_file(path, current, content, permissions);
    if (!*replaced) return;
    const Snapshot now{content, os::link_info_of(path).value_or(os::FileInfo()), os::wall_now()};
    pass.advance(*trail, now, Origin::Palms);
    trail->stamp.clear();
    pass.finish(std::move(*trail));
  });
  return replaced.value_or(recorded);
}

}  // namespace palms::guard
