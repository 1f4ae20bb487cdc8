#include "store/journal/conflicts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

// State 0 is Open, 2 is Repaired and 3 is Doubtful.
#define PALMS_UNTOLD \
  " FROM conflicts JOIN audience ON conflict = id WHERE NOT told AND state IN (0, 2, 3)"

namespace palms::store::journal {
namespace {

constexpr int conflict_columns = 10;

// A number that damage has put out of range becomes the last.
template <typename Enum>
Enum enum_in(const Rows& rows, int column, Enum last) {
  return static_cast<Enum>(
      std::min(static_cast<std::uint64_t>(rows.number(column)), static_cast<std::uint64_t>(last)));
}

Conflict conflict_row(const Rows& rows) {
  Conflict conflict{.id = rows.number(0),
                    .path = rows.text(1),
                    .kind = enum_in(rows, 2, task::Conflict::Kind::Held),
                    .base = rows.number(3),
                    .edited = rows.number(4),
                    .written = rows.number(5),
                    .result = rows.number(7),
                    .state = enum_in(rows, 8, Conflict::State::Settled),
                    .at = time_in(rows, 9)};
  const auto run_ids = rows.text(6);
  for (const auto run_id : split(run_ids, ' ')) conflict.run_ids.emplace(run_id);
  return conflict;
}

std::vector<Conflict> conflict_rows(Rows rows) {
  std::vector<Conflict> conflicts;
  while (rows.next()) conflicts.push_back(conflict_row(rows));
  return conflicts;
}

}  // namespace

std::int64_t add_conflict(Sqlite& database, const Conflict& conflict,
                          const std::set<std::string>& audience) {
  database.run("INSERT INTO conflicts VALUES(NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", conflict.path,
               static_cast<std::int64_t>(conflict.kind), conflict.base, conflict.edited,
               conflict.written, fmt::format("{}", fmt::join(conflict.run_ids, " ")),
               conflict.result, static_cast<std::int64_t>(conflict.state), stored(conflict.at));
  const auto id = database.last_row();
  for (const auto& caller : audience)
    database.run("INSERT INTO audience(conflict, caller) VALUES(?, ?)", id, caller);
  return id;
}

void update_conflict(Sqlite& database, const Conflict& conflict) {
  database.run("UPDATE conflicts SET kind = ?, result = ?, state = ? WHERE id = ?",
               static_cast<std::int64_t>(conflict.kind), conflict.result,
               static_cast<std::int64_t>(conflict.state), conflict.id);
}

void remove_conflict(Sqlite& database, std::int64_t id) {
  database.run("DELETE FROM conflicts WHERE id = ?", id);
  database.run("DELETE FROM audience WHERE conflict = ?", id);
}

void drop_conflicts_before(Sqlite& database, WallTime time) {
  database.run(
      "DELETE FROM conflicts WHERE state > 1 AND at <= ? AND id NOT IN (SELECT id" PALMS_UNTOLD
      " AND path IN (SELECT path FROM tracked_files))",
      stored(time));
  database.run("DELETE FROM audience WHERE conflict NOT IN (SELECT id FROM conflicts)");
}

std::vector<Conflict> conflicts_at(Sqlite& database, const std::string& path) {
  return conflict_rows(database.query("SELECT * FROM conflicts WHERE path = ? ORDER BY id", path));
}

std::vector<Conflict> conflicts_of(Sqlite& database, const std::string& run_id) {
  return conflict_rows(database.query(
      "SELECT * FROM conflicts WHERE instr(runs, ?) AND state != 1 ORDER BY id", run_id));
}

std::vector<Conflict> open_conflicts(Sqlite& database, const Scope* scope) {
  if (scope == nullptr)
    return conflict_rows(database.query("SELECT * FROM conflicts WHERE state = 0 ORDER BY id"));
  const auto [above, below] = bounds_of(scope->workspace);
  return conflict_rows(
      database.query("SELECT * FROM conflicts WHERE state = 0 AND (path > ? AND path < ? OR "
                     "id IN (SELECT conflict FROM audience WHERE caller = ?)) ORDER BY id",
                     above, below, scope->caller));
}

std::vector<Untold> untold_conflicts(Sqlite& database, const std::string& caller) {
  auto rows = database.query(
      "SELECT conflicts.*, teller" PALMS_UNTOLD " AND caller = ? ORDER BY id", caller);
  std::vector<Untold> untold;
  while (rows.next()) untold.push_back({conflict_row(rows), rows.text(conflict_columns)});
  return untold;
}

std::set<std::string> callers_to_tell(Sqlite& database) {
  std::set<std::string> callers;
  for (auto rows = database.query("SELECT caller" PALMS_UNTOLD); rows.next();)
    callers.insert(rows.text(0));
  return callers;
}

void set_teller(Sqlite& database, std::int64_t id, const std::string& caller,
                const std::string& teller) {
  database.run("UPDATE audience SET teller = ? WHERE conflict = ? AND caller = ?", teller, id,
               caller);
}

void release_teller(Sqlite& database, const std::string& teller) {
  database.run("UPDATE audience SET teller = NULL WHERE teller = ?", teller);
}

void set_told(Sqlite& database, const std::string& caller, const std::string& run_id,
              std::int64_t last) {
  database.run(
      "UPDATE audience SET told = 1 WHERE caller = ? AND conflict IN "
      "(SELECT id FROM conflicts WHERE id <= ? AND state != 1 AND instr(runs, ?))",
      caller, last, run_id);
}

void copy_told(Sqlite& database, std::int64_t from, std::int64_t to) {
  database.run(
      "UPDATE audience SET told = 1 WHERE conflict = ? AND caller IN "
      "(SELECT caller FROM audience WHERE conflict = ? AND told)",
      to, from);
}

void transfer_edits(Sqlite& database, const std::string& caller, const std::string& heir) {
  database.run(
      "UPDATE versions SET editor = ?1 WHERE path IN (SELECT path FROM tracked_files WHERE "
      "editor != '') AND editor = ?2",
      heir, caller);
  database.run("UPDATE tracked_files SET editor = ? WHERE editor = ?", heir, caller);
  database.run(
      "UPDATE OR IGNORE audience SET caller = ?, teller = NULL WHERE caller = ? AND NOT told", heir,
      caller);
}

}  // namespace palms::store::journal

#undef PALMS_UNTOLD
