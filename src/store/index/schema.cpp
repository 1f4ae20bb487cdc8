#include "store/index/schema.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "os/fs.hpp"
#include "store/index/run_index.hpp"
#include "store/index/subscriptions.hpp"
#include "store/queue.hpp"
#include "store/run_folder.hpp"

namespace palms::store {
namespace {

// Every caller parses the schema when it opens the database, and every index costs a page write.
constexpr const char* schema_script = R"(
CREATE TABLE runs(seq INTEGER PRIMARY KEY, run_id TEXT NOT NULL UNIQUE, workspace TEXT NOT NULL,
  task_id TEXT, queue TEXT, after TEXT, caller TEXT NOT NULL, hash TEXT NOT NULL, from_prefix INT NOT NULL,
  standing INT NOT NULL DEFAULT 0, ended_at INT, disk_bytes INT);
CREATE INDEX runs_by_workspace ON runs(workspace, standing);
CREATE INDEX runs_live ON runs(standing) WHERE standing = 0;
CREATE INDEX runs_by_end ON runs(ended_at) WHERE standing > 0;
CREATE INDEX runs_by_name ON runs(workspace, task_id) WHERE task_id IS NOT NULL;
CREATE INDEX runs_by_queue ON runs(queue) WHERE queue IS NOT NULL AND standing = 0;
CREATE TABLE requests(request_id TEXT PRIMARY KEY, run INT NOT NULL) WITHOUT ROWID;
CREATE INDEX requests_by_run ON requests(run);
CREATE TABLE subscriptions(run INT, caller TEXT, open INT NOT NULL DEFAULT 0,
  told_end INT NOT NULL DEFAULT 0, told_notices INT NOT NULL DEFAULT 0,
  read_lines INT NOT NULL DEFAULT 0, waiter TEXT, teller TEXT,
  matched_lines INT NOT NULL DEFAULT 0, PRIMARY KEY(run, caller)) WITHOUT ROWID;
CREATE INDEX subscriptions_open ON subscriptions(caller, run, open) WHERE open;
CREATE TABLE conversations(process TEXT PRIMARY KEY, caller TEXT NOT NULL, at INT NOT NULL) WITHOUT ROWID;
CREATE TABLE calls(process TEXT, caller TEXT, id TEXT, digest TEXT, folder TEXT);
CREATE TABLE totals(name TEXT PRIMARY KEY, value INT NOT NULL) WITHOUT ROWID;
)";

// What each caller was told is not in the folders, so a notice may come again, and none is lost.
void index_folders(Sqlite& database, const Home& home) {
  std::multimap<std::pair<Arrival, Arrival>, Manifest> manifests;
  for (const auto& name : os::names_in(home.runs()).value_or(std::vector<std::string>())) {
    if (!is_run_id(name)) continue;
    const RunFolder folder(home, name);
    auto manifest = folder.manifest();
    if (!manifest) continue;
    manifest->contract = {};
    // Its caller has yet to ask for these, and they may belong to another run.
    const bool taken_over = folder.was_taken_over();
    if (!taken_over) manifest->task_id = manifest->request_id = "";
    // Were another run to line up behind it now, it would later line up behind that one.
    if (!(taken_over ? has_place_in_queue(folder) : loosen_place(folder))) manifest->queue = "";
    const std::pair order(arrival_of(folder).value_or(manifest->created), manifest->created);
    manifests.emplace(order, std::move(*manifest));
  }
  for (const auto& [order, manifest] : manifests) {
    const auto run = add_run(database, manifest);
    subscribe(database, run.seq, manifest.caller, {});
    for (const auto& joined : RunFolder(home, manifest.run_id).events().joined) {
      subscribe(database, run.seq, joined.caller, {});
      add_request(database, joined.request_id, run.seq);
    }
  }
}

}  // namespace

void build_database(Sqlite& database, const Home& home) {
  database.run_script("PRAGMA page_size=1024; PRAGMA journal_mode=OFF; BEGIN");
  database.run_script(schema_script);
  index_folders(database, home);
  database.run_script(
      fmt::format("PRAGMA user_version={}; COMMIT; PRAGMA journal_mode=WAL", state_format).c_str());
}

}  // namespace palms::store
