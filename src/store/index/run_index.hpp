// The database's index of runs: names, request ids and order. Each run's folder says how it stands.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/index/sqlite.hpp"
#include "store/manifest.hpp"
#include "task/record.hpp"

namespace palms::store {

// What a caller last saw. A run that has ended unseen is still Live here.
enum class IndexState { Live, Ended, Hidden };

struct RunRow {
  std::int64_t seq = 0;  // the order of starting
  std::string run_id;
  std::string workspace;
  std::string caller;
  std::string hash;
  bool from_prefix = false;
  IndexState index_state = IndexState::Live;
};

// Replaces an entry with the same run_id, which a rebuild may have made.
RunRow add_run(Sqlite& database, const Manifest& manifest);
void add_request(Sqlite& database, std::string_view request_id, std::int64_t seq);
// Changes nothing unless the run is `from`'s.
void change_caller(Sqlite& database, std::int64_t seq, std::string_view from, std::string_view to);
void forget_run(Sqlite& database, const RunRow& run);
// A short run of the shell prefix, which a plain list leaves out.
bool is_hidden(const RunRow& run, const task::Record& record);
// Whether processes may have run on after that event. The run's end is then dated when it is noted.
bool may_outlast_its_event(const task::Record& record);
void note_end(Sqlite& database, const RunRow& run, const task::Record& record,
              std::uint64_t stage_bytes);
void prepare_to_note_end(Sqlite& database);
// For a run whose end has been noted, and whose files have changed since.
void note_disk_bytes(Sqlite& database, const RunRow& run, std::uint64_t bytes);

std::optional<RunRow> run_by_id(Sqlite& database, std::string_view run_id);
std::optional<RunRow> run_by_request(Sqlite& database, std::string_view request_id);
// The latest few, newest first.
std::vector<RunRow> runs_by_name(Sqlite& database, std::string_view workspace,
                                 std::string_view task_id);

// The same in any workspace.
std::vector<RunRow> runs_by_name(Sqlite& database, std::string_view task_id);

struct Page {
  std::int64_t before = std::numeric_limits<std::int64_t>::max();  // a place in the order
  std::int64_t limit = -1;                                         // none
};

// Newest first. An empty `workspace` means every one.
std::vector<RunRow> live_runs(Sqlite& database, std::string_view workspace, Page page = {});
// Those of `caller` in any workspace but that one.
std::vector<RunRow> live_runs_elsewhere(Sqlite& database, std::string_view caller,
                                        std::string_view workspace, std::int64_t limit);
// With an empty `workspace`, hidden runs too.
std::vector<RunRow> ended_runs(Sqlite& database, std::string_view workspace, std::int64_t limit);
// Hidden ones too, in the order of their ends.
std::vector<RunRow> runs_ended_since(Sqlite& database, WallTime since);

// The newest of that name that `caller` started, in any workspace.
std::optional<RunRow> run_named_by(Sqlite& database, std::string_view caller,
                                   std::string_view task_id);
// The ids of the runs before this one with its name and workspace, newest first.
std::vector<std::string> earlier_runs_of_name(Sqlite& database, std::string_view run_id,
                                              std::int64_t limit);
// Every live run and the last `ended` listed ones to end, oldest first.
std::vector<RunRow> live_and_recent_runs(Sqlite& database, std::int64_t ended);
// The id of the last live run in that queue.
std::optional<std::string> last_in_queue(Sqlite& database, std::string_view queue);

// For a query in this folder that starts with these columns.
#define PALMS_RUN_COLUMNS "seq, run_id, workspace, runs.caller, hash, from_prefix, standing"
constexpr int run_columns = 7;
RunRow run_row(const Rows& rows);
std::vector<RunRow> run_rows(Rows rows);

// A run without its log: the folder and its small files take a block each.
constexpr std::uint64_t bare_run_bytes = std::uint64_t{20} << 10;

// That, and its log.
std::uint64_t disk_bytes_of(const task::Record& record);

// What the ended runs take on disk, as far as note_end has been told.
std::uint64_t ended_disk_bytes(Sqlite& database);

}  // namespace palms::store
