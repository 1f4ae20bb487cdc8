#include "store/index/retention.hpp"

#include "base/text.hpp"

namespace palms::store {

std::vector<RunRow> random_live_runs(Sqlite& database, std::int64_t limit) {
  return run_rows(database.query("SELECT " PALMS_RUN_COLUMNS
                                 " FROM runs WHERE standing = 0 ORDER BY random() LIMIT ?",
                                 limit));
}

std::vector<EndedRun> oldest_ended_runs(Sqlite& database, bool told, std::int64_t limit) {
  auto rows = database.query(
      "SELECT " PALMS_RUN_COLUMNS
      ", ended_at, disk_bytes FROM runs WHERE standing > 0 AND "
      "?1 = (from_prefix OR NOT EXISTS (SELECT 1 FROM subscriptions WHERE run = seq AND open)) AND "
      "(?1 OR disk_bytes > ?2) ORDER BY ended_at LIMIT ?3",
      told, static_cast<std::int64_t>(bare_run_bytes), limit);
  std::vector<EndedRun> runs;
  while (rows.next()) {
    runs.push_back({run_row(rows), WallTime(Millis(rows.number(run_columns))),
                    static_cast<std::uint64_t>(rows.number(run_columns + 1))});
  }
  return runs;
}

std::uint64_t count_ended_by(Sqlite& database, WallTime time) {
  auto rows = database.query("SELECT count(*) FROM runs WHERE standing > 0 AND ended_at <= ?",
                             time.time_since_epoch().count());
  return rows.next() ? static_cast<std::uint64_t>(rows.number(0)) : 0;
}

std::set<std::string> awaited_runs(Sqlite& database) {
  auto rows = database.query(
      "SELECT after FROM runs WHERE standing = 0 AND after IS NOT NULL UNION ALL "
      "SELECT run_id FROM (SELECT queue AS name, min(seq) AS first, max(seq) AS last FROM runs "
      "WHERE standing = 0 AND queue IS NOT NULL GROUP BY queue) "
      "CROSS JOIN runs ON seq BETWEEN first AND last AND queue = name");
  std::set<std::string> awaited;
  while (rows.next()) {
    const auto ids = rows.text(0);
    for (const auto id : split(ids, ' ')) awaited.emplace(id);
  }
  return awaited;
}

}  // namespace palms::store
