#include "guard/journal/conflicts.hpp"

#include "guard/journal/tracked_files.hpp"

#define PALMS_CONFLICTS "SELECT id, path, kind, base, edited, written, runs"

namespace palms::guard {
namespace {

constexpr int conflict_columns = 7;

Conflict conflict_row(const store::Rows& rows) {
  using Kind = task::Conflict::Kind;
  const bool sure = rows.number(2) == static_cast<std::int64_t>(Kind::Overwritten);
  return {rows.number(0),         rows.text(1),   sure ? Kind::Overwritten : Kind::Suspected,
          rows.number(3),         rows.number(4), rows.number(5),
          split_ids(rows.text(6))};
}

std::vector<Conflict> conflict_rows(store::Rows rows) {
  std::vector<Conflict> conflicts;
  while (rows.next()) conflicts.push_back(conflict_row(rows));
  return conflicts;
}

}  // namespace

void open_conflict(store::Sqlite& database, const Conflict& conflict,
                   const std::set<std::string>& audience) {
  database.run("INSERT INTO conflicts VALUES(NULL, ?, ?, ?, ?, ?, ?)", conflict.path,
               static_cast<std::int64_t>(conflict.kind), conflict.base, conflict.edited,
               conflict.written, join_ids(conflict.run_ids));
  for (const auto& caller : audience)
    database.run("INSERT INTO audience(conflict, caller) SELECT max(id), ? FROM conflicts", caller);
}

void close_conflict(store::Sqlite& database, std::int64_t id) {
  database.run("DELETE FROM conflicts WHERE id = ?", id);
  database.run("DELETE FROM audience WHERE conflict = ?", id);
}

std::vector<Conflict> conflicts_at(store::Sqlite& database, const std::string& path) {
  return conflict_rows(
      database.query(PALMS_CONFLICTS " FROM conflicts WHERE path = ? ORDER BY id", path));
}

std::vector<Conflict> conflicts_of(store::Sqlite& database, const std::string& run_id) {
  return conflict_rows(
      database.query(PALMS_CONFLICTS " FROM conflicts WHERE instr(runs, ?) ORDER BY id", run_id));
}

std::vector<Conflict> conflicts_in(store::Sqlite& database, const Scope& scope) {
  const auto [above, below] = bounds_of(scope.workspace);
  return conflict_rows(
      database.query(PALMS_CONFLICTS
                     " FROM conflicts WHERE path > ? AND path < ? OR "
                     "id IN (SELECT conflict FROM audience WHERE caller = ?) ORDER BY id",
                     above, below, scope.caller));
}

std::set<std::string> runs_with_conflicts(store::Sqlite& database) {
  std::set<std::string> run_ids;
  for (auto rows = database.query("SELECT runs FROM conflicts"); rows.next();)
    run_ids.merge(split_ids(rows.text(0)));
  return run_ids;
}

std::vector<Untold> untold_conflicts(store::Sqlite& database, const std::string& caller) {
  auto rows = database.query(PALMS_CONFLICTS
                             ", teller FROM conflicts JOIN audience ON conflict = id "
                             "WHERE caller = ? AND NOT told ORDER BY id",
                             caller);
  std::vector<Untold> untold;
  while (rows.next()) untold.push_back({conflict_row(rows), rows.text(conflict_columns)});
  return untold;
}

void set_teller(store::Sqlite& database, std::int64_t id, const std::string& caller,
                const std::string& teller) {
  database.run("UPDATE audience SET teller = ? WHERE conflict = ? AND caller = ?", teller, id,
               caller);
}

void release_teller(store::Sqlite& database, const std::string& teller) {
  database.run("UPDATE audience SET teller = NULL WHERE teller = ?", teller);
}

void set_told(store::Sqlite& database, const std::string& caller, const std::string& run_id,
              std::int64_t last) {
  database.run(
      "UPDATE audience SET told = 1 WHERE caller = ? AND conflict IN "
      "(SELECT id FROM conflicts WHERE id <= ? AND instr(runs, ?))",
      caller, last, run_id);
}

}  // namespace palms::guard

#undef PALMS_CONFLICTS
