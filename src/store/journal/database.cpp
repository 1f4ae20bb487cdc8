#include "store/journal/database.hpp"

#include <algorithm>
#include <vector>

#include "base/hash.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::store::journal {
namespace {

constexpr int journal_format = 2;

// The numbers of versions and conflicts are shown to callers, so none is used twice.
constexpr const char* lasting_tables = R"(
CREATE TABLE versions(id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL, at INT NOT NULL,
  origin INT NOT NULL, permissions INT NOT NULL, size INT NOT NULL, hash TEXT, content TEXT,
  seen INT, editor TEXT);
CREATE INDEX versions_by_path ON versions(path);
CREATE TABLE conflicts(id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL, kind INT NOT NULL,
  base INT NOT NULL, edited INT NOT NULL, written INT NOT NULL, runs TEXT NOT NULL, result INT,
  state INT, at INT);
CREATE TABLE audience(conflict INT, caller TEXT, told INT NOT NULL DEFAULT 0, teller TEXT,
  PRIMARY KEY(conflict, caller)) WITHOUT ROWID;
)";

constexpr const char* working_tables = R"(
CREATE TABLE tracked_files(path TEXT PRIMARY KEY, first INT, version INT, stamp TEXT, seen INT,
  modified INT, editor TEXT, call TEXT, shell_call_began INT, changing_since INT) WITHOUT ROWID;
CREATE TABLE shell_calls(caller TEXT, call TEXT, workspace TEXT, began INT, ended INT);
)";

void build_journal(Sqlite& database, const Home& /*home*/) {
  database.run_script("PRAGMA auto_vacuum=FULL; PRAGMA journal_mode=OFF; BEGIN");
  database.run_script(lasting_tables);
  database.run_script(working_tables);
  database.run_script("PRAGMA user_version=2; COMMIT; PRAGMA journal_mode=WAL");
}

void upgrade_from_format_1(Sqlite& database) {
  database.run_script(R"(
ALTER TABLE versions ADD seen INT; ALTER TABLE versions ADD editor TEXT;
ALTER TABLE conflicts ADD result INT; ALTER TABLE conflicts ADD state INT;
ALTER TABLE conflicts ADD at INT;
UPDATE conflicts SET result = written, state = 0, at = (SELECT at FROM versions WHERE id = written);
DROP TABLE shell_calls; DROP TABLE shell_writes;)");
  database.run_script(working_tables);
  database.run_script(R"(
INSERT INTO tracked_files(path, first, version, seen, editor)
  SELECT path, coalesce((SELECT min(base) FROM marks WHERE marks.path = trails.path), version),
  version, read_at, editor FROM trails;
DROP TABLE trails; DROP TABLE marks;
PRAGMA user_version=2)");
}

std::string flag_folder(const Home& home) {
  return os::join(home.state, "guarded");
}

std::vector<std::string> flags_of(const Home& home, const Scope& scope) {
  std::vector<std::string> flags;
  if (!scope.workspace.empty())
    flags.push_back(os::join(flag_folder(home), "workspace-" + hash_of(scope.workspace)));
  if (!scope.caller.empty())
    flags.push_back(os::join(flag_folder(home), "caller-" + hash_of(scope.caller)));
  return flags;
}

}  // namespace

State::Schema schema_in(const Home& home) {
  return {os::join(home.state, "journal.db"), journal_format, build_journal, upgrade_from_format_1};
}

// Deleting a row leaves its bytes in its page, and earlier copies of the page in the log.
void erase_deleted(Sqlite& database) {
  database.run_script("PRAGMA temp_store=MEMORY; VACUUM; PRAGMA synchronous=NORMAL");
  if (auto blocked = database.query("PRAGMA wal_checkpoint(TRUNCATE)");
      blocked.next() && blocked.number(0) != 0) {
    throw SqlError(Errc::Internal,
                   "it is busy, so what was removed is still in its log; try again");
  }
}

bool is_flagged(const Home& home, const Scope& scope) {
  return std::ranges::any_of(flags_of(home, scope), os::exists);
}

bool has_flags(const Home& home) {
  return os::exists(flag_folder(home));
}

void set_flags(const Home& home, const Scope& scope) {
  for (const auto& flag : flags_of(home, scope)) {
    if (os::exists(flag)) continue;
    const auto made =
        os::make_folders(os::parent_of(flag)).and_then([&] { return os::write_file(flag, ""); });
    if (!made) throw SqlError(made.error().code, made.error().message);
  }
}

void clear_flags(const Home& home, const Scope& scope) {
  for (const auto& flag : flags_of(home, scope)) (void)os::remove_file(flag);
  (void)os::remove_folder(flag_folder(home));
}

void clear_all_flags(const Home& home) {
  (void)os::remove_tree(flag_folder(home));
}

PathBounds bounds_of(const std::string& workspace) {
  if (workspace.empty()) return {};
  const auto stem =
      workspace.ends_with('/') ? workspace.substr(0, workspace.size() - 1) : workspace;
  return {stem + '/', stem + static_cast<char>('/' + 1)};
}

}  // namespace palms::store::journal
