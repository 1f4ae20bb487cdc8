#include "store/index/conversations.hpp"

namespace palms::store {
namespace {

// A conversation that still goes on is recorded again by its next hook.
constexpr std::int64_t most_conversations = 1000;
constexpr std::int64_t most_announced_calls = 200;

std::vector<CallRow> call_rows(Rows rows) {
  std::vector<CallRow> calls;
  while (rows.next()) {
    calls.push_back(
        {rows.text(0), rows.text(1), rows.text(2), rows.text(3), rows.text(4), rows.number(5)});
  }
  return calls;
}

}  // namespace

std::string conversation_of(Sqlite& database, std::string_view process) {
  auto rows = database.query("SELECT caller FROM conversations WHERE process = ?", process);
  return rows.next() ? rows.text(0) : std::string();
}

void save_conversation(Sqlite& database, std::string_view process, std::string_view caller,
                       WallTime now) {
  database.run("INSERT OR REPLACE INTO conversations VALUES(?, ?, ?)", process, caller,
               now.time_since_epoch().count());
  database.run(
      "DELETE FROM conversations WHERE process IN "
      "(SELECT process FROM conversations ORDER BY at DESC LIMIT -1 OFFSET ?)",
      most_conversations);
}

void add_call(Sqlite& database, const CallRow& call) {
  database.run("DELETE FROM calls WHERE process = ? AND caller = ? AND id = ? AND digest = ?",
               call.process, call.caller, call.id, call.digest);
  database.run("INSERT INTO calls VALUES(?, ?, ?, ?, ?)", call.process, call.caller, call.id,
               call.digest, or_null(call.folder));
  database.run("DELETE FROM calls WHERE rowid <= last_insert_rowid() - ?", most_announced_calls);
}

std::vector<CallRow> shell_calls_of(Sqlite& database, std::string_view process) {
  return call_rows(
      database.query("SELECT *, rowid FROM calls WHERE process = ? AND folder IS NULL", process));
}

std::vector<CallRow> tool_calls_like(Sqlite& database, std::string_view id,
                                     std::string_view digest) {
  return call_rows(
      database.query("SELECT *, rowid FROM calls WHERE folder IS NOT NULL AND "
                     "(id = ?1 OR digest = ?2) ORDER BY id IS ?1 DESC, rowid DESC",
                     or_null(id), or_null(digest)));
}

void remove_call(Sqlite& database, std::int64_t row) {
  database.run("DELETE FROM calls WHERE rowid = ?", row);
}

void remove_shell_call(Sqlite& database, std::string_view caller, std::string_view digest) {
  database.run("DELETE FROM calls WHERE caller = ? AND digest = ? AND folder IS NULL", caller,
               digest);
}

void remove_calls_of(Sqlite& database, std::string_view caller) {
  database.run("DELETE FROM calls WHERE caller = ?", caller);
}

}  // namespace palms::store
