#include "guard/journal/shell_calls.hpp"

#include "guard/journal/schema.hpp"
#include "guard/workspace/paths.hpp"
#include "os/system.hpp"

namespace palms::guard {
namespace {

// Each call's hooks look at the edited files, so a call that has ended soon explains nothing more.
constexpr std::int64_t kept_shell_calls = 128;

}  // namespace

void add_shell_call(store::Sqlite& database, const Scope& scope, const std::string& call) {
  database.run("INSERT INTO shell_calls VALUES(?, ?, ?, ?, NULL)", scope.caller, call,
               scope.workspace, stored(os::wall_now()));
  database.run("DELETE FROM shell_calls WHERE rowid <= last_insert_rowid() - ?", kept_shell_calls);
  database.run(
      "DELETE FROM shell_writes WHERE (caller, call) NOT IN "
      "(SELECT caller, call FROM shell_calls WHERE ended IS NULL)");
}

void end_shell_call(store::Sqlite& database, const std::string& caller, const std::string& call) {
  database.run(
      "UPDATE shell_calls SET ended = ? WHERE rowid = (SELECT min(rowid) FROM shell_calls "
      "WHERE caller = ? AND call = ? AND ended IS NULL)",
      stored(os::wall_now()), caller, call);
}

void end_shell_calls(store::Sqlite& database, const std::string& caller) {
  database.run("UPDATE shell_calls SET ended = ? WHERE caller = ? AND ended IS NULL",
               stored(os::wall_now()), caller);
}

void add_shell_write(store::Sqlite& database, const std::string& caller, const std::string& call,
                     const ShellWrite& write) {
  database.run("REPLACE INTO shell_writes VALUES(?, ?, ?, ?, ?)", caller, call, write.path,
               write.version, stored(write.began));
}

std::vector<ShellWrite> take_shell_writes(store::Sqlite& database, const std::string& caller,
                                          const std::string& call) {
  std::vector<ShellWrite> writes;
  auto rows = database.query(
      "DELETE FROM shell_writes WHERE caller = ? AND call = ? RETURNING path, version, began",
      caller, call);
  while (rows.next()) writes.push_back({rows.text(0), rows.number(1), time_in(rows, 2)});
  return writes;
}

std::vector<Period> shell_calls_near(store::Sqlite& database, const std::string& path,
                                     const std::string& editor) {
  std::vector<Period> calls;
  auto rows = database.query("SELECT caller, workspace, began, coalesce(ended, ?) FROM shell_calls",
                             stored(WallTime::max()));
  while (rows.next()) {
    if (rows.text(0) == editor || is_inside(rows.text(1), path))
      calls.push_back({time_in(rows, 2), time_in(rows, 3)});
  }
  return calls;
}

}  // namespace palms::guard
