// The Journal's dealings with an agent's edits and shell calls.
#include <vector>

#include "guard/coverage.hpp"
#include "guard/journal/journal.hpp"
#include "guard/journal/shell_calls.hpp"
#include "guard/journal/transaction.hpp"
#include "guard/workspace/paths.hpp"
#include "os/system.hpp"

namespace palms::guard {
namespace {

// Warns the runs that were at work before `began`.
void note_agents_edit(JournalTransaction& pass, const std::string& path, WallTime began) {
  for (const auto& run : pass.roster.guarded(path)) {
    if (run.at_work && run.at_work->from <= began)
      note_edit({pass.home(), run.run_id}, relative_to(run.workspace, path));
  }
}

// Returns the file's version, unless it cannot be kept or is in the middle of an edit.
std::optional<std::int64_t> follow_for_call(JournalTransaction& pass, const std::string& caller,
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

void take_shell_write(JournalTransaction& pass, const std::string& caller,
                      const ShellWrite& write) {
  const auto version = follow_for_call(pass, caller, write.path);
  if (!version || *version == write.version) return;
  pass.database.run("UPDATE marks SET caller = ? WHERE path = ? AND base >= ? AND caller = ''",
                    caller, write.path, write.version);
  note_agents_edit(pass, write.path, write.began);
}

}  // namespace

Result<> Journal::before_edit(const std::string& caller, const std::string& path) {
  return update_file(path, [&](JournalTransaction& pass) {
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
  return update_file(path, [&](JournalTransaction& pass) {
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
  return update(roster, [&](JournalTransaction& pass) {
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
  return update(roster, [&](JournalTransaction& pass) {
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

Result<> Journal::transfer_runs(const std::string& caller, const std::string& heir) {
  return write([&](store::Sqlite& sqlite) {
    sqlite.run("UPDATE marks SET caller = ? WHERE caller = ?", heir, caller);
    sqlite.run("UPDATE trails SET editor = ? WHERE reread AND editor = ?", heir, caller);
    sqlite.run(
        "UPDATE OR IGNORE audience SET caller = ?, teller = NULL WHERE caller = ? AND NOT told",
        heir, caller);
    if (open_business(home(), {.caller = heir})) close_business(home(), {.caller = caller});
  });
}

}  // namespace palms::guard
