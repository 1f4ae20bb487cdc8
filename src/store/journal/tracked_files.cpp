#include "store/journal/tracked_files.hpp"

namespace palms::store::journal {
namespace {

constexpr std::int64_t kept_shell_calls = 128;

TrackedFile tracked_row(const Rows& row) {
  return {row.text(0),   row.number(1), row.number(2), row.text(3),     time_in(row, 4),
          row.number(5), row.text(6),   row.text(7),   time_in(row, 8), time_in(row, 9)};
}

}  // namespace

std::optional<TrackedFile> tracked_file(Sqlite& database, const std::string& path) {
  auto row = database.query("SELECT * FROM tracked_files WHERE path = ?", path);
  return row.next() ? std::optional(tracked_row(row)) : std::nullopt;
}

std::vector<TrackedFile> tracked_files(Sqlite& database, std::int64_t limit) {
  std::vector<TrackedFile> files;
  auto rows =
      database.query("SELECT * FROM tracked_files ORDER BY editor = '', seen DESC LIMIT ?", limit);
  while (rows.next()) files.push_back(tracked_row(rows));
  return files;
}

void save(Sqlite& database, const TrackedFile& file) {
  database.run("REPLACE INTO tracked_files VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", file.path,
               file.first, file.version, file.stamp, stored(file.seen), file.modified, file.editor,
               file.call, stored(file.shell_call_began), stored(file.changing_since));
}

void untrack(Sqlite& database, const std::string& path) {
  database.run("DELETE FROM tracked_files WHERE path = ?", path);
}

std::string least_needed_file(Sqlite& database) {
  auto row = database.query(
      "SELECT path FROM tracked_files WHERE path NOT IN (SELECT path FROM conflicts WHERE "
      "state < 2) ORDER BY editor != '', seen LIMIT 1");
  return row.next() ? row.text(0) : "";
}

void add_shell_call(Sqlite& database, const std::string& call, const ShellCall& facts) {
  database.run("INSERT INTO shell_calls VALUES(?, ?, ?, ?, NULL)", facts.scope.caller, call,
               facts.scope.workspace, stored(facts.began));
  database.run("DELETE FROM shell_calls WHERE rowid <= last_insert_rowid() - ?", kept_shell_calls);
}

std::vector<ShellCall> shell_calls(Sqlite& database) {
  std::vector<ShellCall> calls;
  auto rows = database.query("SELECT workspace, caller, began, coalesce(ended, ?) FROM shell_calls",
                             stored(WallTime::max()));
  while (rows.next())
    calls.push_back({{rows.text(0), rows.text(1)}, time_in(rows, 2), time_in(rows, 3)});
  return calls;
}

void end_calls(Sqlite& database, const std::string& caller, const std::string& call, WallTime now) {
  database.run(
      "UPDATE shell_calls SET ended = ?3 WHERE caller = ?1 AND ?2 IN (call, '') AND ended IS NULL",
      caller, call, stored(now));
  database.run(
      "UPDATE tracked_files SET call = '' WHERE editor = ?1 AND call != '' AND ?2 IN (call, '')",
      caller, call);
}

}  // namespace palms::store::journal
