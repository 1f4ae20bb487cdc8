// What pruning asks the database: which runs may go, and which must stay.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "store/index/run_index.hpp"

namespace palms::store {

struct EndedRun {
  RunRow row;
  WallTime ended_at;
  std::uint64_t bytes = 0;
};

std::vector<RunRow> random_live_runs(Sqlite& database, std::int64_t limit);

// Oldest first. `told`: those that every caller has heard of; else the others that have a log.
std::vector<EndedRun> oldest_ended_runs(Sqlite& database, bool told, std::int64_t limit);

std::uint64_t count_ended_by(Sqlite& database, WallTime time);

// The runs that a live one names in `after`, or must pass on its walk back along a queue.
std::set<std::string> awaited_runs(Sqlite& database);

}  // namespace palms::store
