#include "guard/journal/schema.hpp"

#include <fmt/format.h>

#include "os/path.hpp"

namespace palms::guard {
namespace {

constexpr int journal_format = 1;

// The numbers of versions and conflicts are shown to callers, so none is used twice.
constexpr const char* journal_tables = R"(
CREATE TABLE versions(id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL, at INT NOT NULL,
  origin INT NOT NULL, permissions INT NOT NULL, size INT NOT NULL, hash TEXT, content TEXT);
CREATE INDEX versions_by_path ON versions(path);
CREATE TABLE trails(path TEXT PRIMARY KEY, version INT NOT NULL, stamp TEXT NOT NULL,
  read_at INT NOT NULL, editor TEXT NOT NULL, editing_from INT NOT NULL, fleeting INT NOT NULL,
  runs TEXT NOT NULL, reread INT NOT NULL) WITHOUT ROWID;
CREATE INDEX trails_reread ON trails(read_at) WHERE reread;
CREATE TABLE marks(path TEXT NOT NULL, first INT NOT NULL, last INT NOT NULL, at INT NOT NULL,
  hooked INT NOT NULL, caller TEXT NOT NULL, base INT NOT NULL, moves INT NOT NULL, before TEXT);
CREATE INDEX marks_by_path ON marks(path);
CREATE TABLE shell_calls(caller TEXT NOT NULL, call TEXT NOT NULL, workspace TEXT NOT NULL,
  began INT NOT NULL, ended INT);
CREATE TABLE shell_writes(caller TEXT, call TEXT, path TEXT, version INT NOT NULL,
  began INT NOT NULL, PRIMARY KEY(caller, call, path)) WITHOUT ROWID;
CREATE TABLE conflicts(id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL, kind INT NOT NULL,
  base INT NOT NULL, edited INT NOT NULL, written INT NOT NULL, runs TEXT NOT NULL);
CREATE TABLE audience(conflict INT, caller TEXT, told INT NOT NULL DEFAULT 0, teller TEXT,
  PRIMARY KEY(conflict, caller)) WITHOUT ROWID;
)";

void build_journal(store::Sqlite& database, const store::Home& /*home*/) {
  database.run_script("PRAGMA auto_vacuum=FULL; PRAGMA journal_mode=OFF; BEGIN");
  database.run_script(journal_tables);
  database.run_script(
      fmt::format("PRAGMA user_version={}; COMMIT; PRAGMA journal_mode=WAL", journal_format)
          .c_str());
}

}  // namespace

store::State::Schema journal_schema(const store::Home& home) {
  return {os::join(home.state, "journal.db"), journal_format, build_journal};
}

}  // namespace palms::guard
