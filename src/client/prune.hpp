// Keeps the state folder within its budget of space and age. Only ended runs are removed, and
// never one that somebody still needs.
#pragma once

#include <cstdint>
#include <string>

#include "client/session.hpp"
#include "store/index/run_index.hpp"

namespace palms::client {

struct Pruned {
  std::uint64_t removed = 0;
  std::uint64_t freed_bytes = 0;
  std::uint64_t spared = 0;  // ended, and still needed
};

// Whether a reply about this run is a good moment: every so many runs, and after a large log.
bool prompts_pruning(const store::RunRow& run, const task::Record& record);
// Removes a bounded number of the oldest runs, as far as the budget asks for it.
void prune_a_batch(Session& session, const std::string& just_reported);

struct CleanOptions {
  Millis older_than{};
  bool dry_run = false;
};

// Removes every ended run of that age, whatever the budget.
Result<Pruned> clean(Session& session, const CleanOptions& options);

// Staged writes are never pruned, so this is what holds them to the disk budget.
Result<> check_room_for_stage(Session& session);

}  // namespace palms::client
