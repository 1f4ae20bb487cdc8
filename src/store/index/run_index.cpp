#include "store/index/run_index.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/system.hpp"

namespace palms::store {
namespace {

constexpr Millis shortest_listed_prefix_run{5000};

constexpr const char* end_run =
    "UPDATE runs SET standing = ?, ended_at = ?, disk_bytes = ? WHERE run_id = ? AND standing = 0";
constexpr const char* add_bytes =
    "INSERT INTO totals VALUES('disk_bytes', ?1) ON CONFLICT DO UPDATE SET value = value + ?1";

std::optional<RunRow> first_run(Rows rows) {
  return rows.next() ? std::optional(run_row(rows)) : std::nullopt;
}

void add_to_total(Sqlite& database, std::int64_t bytes) {
  database.run(add_bytes, bytes);
}

}  // namespace

RunRow run_row(const Rows& rows) {
  return {rows.number(0),
          rows.text(1),
          rows.text(2),
          rows.text(3),
          rows.text(4),
          rows.number(5) != 0,
          static_cast<IndexState>(std::clamp<std::int64_t>(rows.number(6), 0, 2))};
}

std::vector<RunRow> run_rows(Rows rows) {
  std::vector<RunRow> runs;
  while (rows.next()) runs.push_back(run_row(rows));
  return runs;
}

RunRow add_run(Sqlite& database, const Manifest& manifest) {
  database.run(
      "INSERT OR REPLACE INTO runs(run_id, workspace, task_id, queue, caller, hash, from_prefix, "
      "after) VALUES(?, ?, ?, ?, ?, ?, ?, ?)",
      manifest.run_id, manifest.workspace, or_null(manifest.task_id), or_null(manifest.queue),
      manifest.caller, manifest.hash, manifest.from_prefix,
      or_null(fmt::format("{}", fmt::join(manifest.after, " "))));
  RunRow run{database.last_row(), manifest.run_id, manifest.workspace,
             manifest.caller,     manifest.hash,   manifest.from_prefix};
  add_request(database, manifest.request_id, run.seq);
  return run;
}

void add_request(Sqlite& database, std::string_view request_id, std::int64_t seq) {
  if (!request_id.empty())
    database.run("INSERT OR REPLACE INTO requests VALUES(?, ?)", request_id, seq);
}

void change_caller(Sqlite& database, std::int64_t seq, std::string_view from, std::string_view to) {
  database.run("UPDATE runs SET caller = ? WHERE seq = ? AND caller = ?", to, seq, from);
}

void forget_run(Sqlite& database, const RunRow& run) {
  // By its id, since a forgotten run's place in the order may have been given to another.
  std::int64_t seq = 0;
  std::int64_t bytes = 0;
  if (auto rows =
          database.query("DELETE FROM runs WHERE run_id = ? RETURNING seq, disk_bytes", run.run_id);
      rows.next()) {
    seq = rows.number(0);
    bytes = rows.number(1);
  }
  if (bytes != 0) add_to_total(database, -bytes);
  database.run("DELETE FROM requests WHERE run = ?", seq);
  database.run("DELETE FROM subscriptions WHERE run = ?", seq);
}

bool is_hidden(const RunRow& run, const task::Record& record) {
  return run.from_prefix && record.ended() && record.status != task::Status::Lost &&
         record.duration < shortest_listed_prefix_run;
}

std::uint64_t disk_bytes_of(const task::Record& record) {
  const auto& log = record.log;
  return bare_run_bytes +
         (record.host.empty() ? log.bytes - std::min(log.bytes, log.dropped_bytes) : 0);
}

bool may_outlast_its_event(const task::Record& record) {
  return record.status == task::Status::Lost || !record.leftovers.empty();
}

void note_end(Sqlite& database, const RunRow& run, const task::Record& record,
              std::uint64_t stage_bytes) {
  if (run.index_state != IndexState::Live) return;
  const bool hidden = is_hidden(run, record);
  const auto bytes = static_cast<std::int64_t>(disk_bytes_of(record) + stage_bytes);
  const WallTime ended =
      may_outlast_its_event(record) ? os::wall_now() : record.started_at + record.duration;
  database.run(end_run, static_cast<std::int64_t>(hidden ? IndexState::Hidden : IndexState::Ended),
               ended.time_since_epoch().count(), bytes, run.run_id);
  if (database.changed_a_row()) add_to_total(database, bytes);
}

void prepare_to_note_end(Sqlite& database) {
  database.prepare({end_run, add_bytes});
}

void note_disk_bytes(Sqlite& database, const RunRow& run, std::uint64_t bytes) {
  const auto now = static_cast<std::int64_t>(bytes);
  std::optional<std::int64_t> before;
  if (auto rows = database.query("SELECT disk_bytes FROM runs WHERE run_id = ? AND standing > 0",
                                 run.run_id);
      rows.next())
    before = rows.number(0);
  if (!before) return;
  database.run("UPDATE runs SET disk_bytes = ? WHERE run_id = ?", now, run.run_id);
  add_to_total(database, now - *before);
}

std::optional<RunRow> run_by_id(Sqlite& database, std::string_view run_id) {
  return first_run(
      database.query("SELECT " PALMS_RUN_COLUMNS " FROM runs WHERE run_id = ?", run_id));
}

std::optional<RunRow> run_by_request(Sqlite& database, std::string_view request_id) {
  return first_run(database.query("SELECT " PALMS_RUN_COLUMNS
                                  " FROM requests JOIN runs ON seq = run WHERE request_id = ?",
                                  request_id));
}

std::vector<RunRow> runs_by_name(Sqlite& database, std::string_view workspace,
                                 std::string_view task_id) {
  return run_rows(
      database.query("SELECT " PALMS_RUN_COLUMNS
                     " FROM runs WHERE workspace = ? AND task_id = ? ORDER BY seq DESC LIMIT 8",
                     workspace, task_id));
}

std::vector<RunRow> runs_by_name(Sqlite& database, std::string_view task_id) {
  return run_rows(database.query(
      "SELECT " PALMS_RUN_COLUMNS
      " FROM runs INDEXED BY runs_by_name WHERE task_id = ? ORDER BY seq DESC LIMIT 32",
      task_id));
}

std::vector<RunRow> live_runs(Sqlite& database, std::string_view workspace, Page page) {
  if (workspace.empty()) {
    return run_rows(database.query(
        "SELECT " PALMS_RUN_COLUMNS
        " FROM runs INDEXED BY runs_live WHERE standing = 0 AND seq < ? ORDER BY seq DESC LIMIT ?",
        page.before, page.limit));
  }
  return run_rows(database.query("SELECT " PALMS_RUN_COLUMNS
                                 " FROM runs INDEXED BY runs_by_workspace WHERE workspace = ? AND "
                                 "standing = 0 AND seq < ? ORDER BY seq DESC LIMIT ?",
                                 workspace, page.before, page.limit));
}

std::vector<RunRow> live_runs_elsewhere(Sqlite& database, std::string_view caller,
                                        std::string_view workspace, std::int64_t limit) {
  return run_rows(database.query("SELECT " PALMS_RUN_COLUMNS
                                 " FROM runs INDEXED BY runs_live WHERE standing = 0 AND caller = "
                                 "? AND workspace != ? ORDER BY seq DESC LIMIT ?",
                                 caller, workspace, limit));
}

std::vector<RunRow> ended_runs(Sqlite& database, std::string_view workspace, std::int64_t limit) {
  if (workspace.empty()) {
    return run_rows(database.query("SELECT " PALMS_RUN_COLUMNS
                                   " FROM runs WHERE standing > 0 ORDER BY seq DESC LIMIT ?",
                                   limit));
  }
  return run_rows(
      database.query("SELECT " PALMS_RUN_COLUMNS
                     " FROM runs WHERE workspace = ? AND standing = 1 ORDER BY seq DESC LIMIT ?",
                     workspace, limit));
}

std::vector<RunRow> runs_ended_since(Sqlite& database, WallTime since) {
  return run_rows(database.query("SELECT " PALMS_RUN_COLUMNS " FROM runs INDEXED BY runs_by_end "
                                 "WHERE standing > 0 AND ended_at >= ? ORDER BY ended_at",
                                 since.time_since_epoch().count()));
}

std::optional<RunRow> run_named_by(Sqlite& database, std::string_view caller,
                                   std::string_view task_id) {
  return first_run(database.query("SELECT " PALMS_RUN_COLUMNS " FROM runs INDEXED BY runs_by_name "
                                  "WHERE task_id = ? AND caller = ? ORDER BY seq DESC LIMIT 1",
                                  task_id, caller));
}

std::vector<std::string> earlier_runs_of_name(Sqlite& database, std::string_view run_id,
                                              std::int64_t limit) {
  auto rows = database.query(
      "SELECT earlier.run_id FROM runs AS own CROSS JOIN runs AS earlier INDEXED BY runs_by_name "
      "ON earlier.workspace = own.workspace AND earlier.task_id = own.task_id "
      "WHERE own.run_id = ? AND earlier.seq < own.seq ORDER BY earlier.seq DESC LIMIT ?",
      run_id, limit);
  std::vector<std::string> ids;
  while (rows.next()) ids.push_back(rows.text(0));
  return ids;
}

std::vector<RunRow> live_and_recent_runs(Sqlite& database, std::int64_t ended) {
  return run_rows(database.query("SELECT " PALMS_RUN_COLUMNS
                                 " FROM runs WHERE standing = 0 UNION ALL SELECT * FROM "
                                 "(SELECT " PALMS_RUN_COLUMNS
                                 " FROM runs WHERE standing > 0 AND standing < 2 "
                                 "ORDER BY ended_at DESC LIMIT ?) ORDER BY 1",
                                 ended));
}

std::optional<std::string> last_in_queue(Sqlite& database, std::string_view queue) {
  auto rows = database.query(
      "SELECT run_id FROM runs WHERE queue = ? AND standing = 0 ORDER BY seq DESC LIMIT 1", queue);
  return rows.next() ? std::optional(rows.text(0)) : std::nullopt;
}

std::uint64_t ended_disk_bytes(Sqlite& database) {
  auto rows = database.query("SELECT max(value, 0) FROM totals WHERE name = 'disk_bytes'");
  return rows.next() ? static_cast<std::uint64_t>(rows.number(0)) : 0;
}

}  // namespace palms::store
