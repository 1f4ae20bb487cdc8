// The open conflicts, and who has been told of each. A conflict that is closed is forgotten.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "guard/journal/scope.hpp"
#include "store/index/sqlite.hpp"
#include "task/record.hpp"

namespace palms::guard {

struct Conflict {
  std::int64_t id = 0;
  std::string path;
  task::Conflict::Kind kind = task::Conflict::Kind::Suspected;
  // Kept versions: before the first lost edit, with the edits, and the one that lost them.
  std::int64_t base = 0;
  std::int64_t edited = 0;
  std::int64_t written = 0;
  std::set<std::string> run_ids;
};

void open_conflict(store::Sqlite& database, const Conflict& conflict,
                   const std::set<std::string>& audience);
void close_conflict(store::Sqlite& database, std::int64_t id);

// Each is oldest first.
std::vector<Conflict> conflicts_at(store::Sqlite& database, const std::string& path);
std::vector<Conflict> conflicts_of(store::Sqlite& database, const std::string& run_id);
// Those in the workspace, and those that are for the caller to hear of.
std::vector<Conflict> conflicts_in(store::Sqlite& database, const Scope& scope);
std::set<std::string> runs_with_conflicts(store::Sqlite& database);

// `teller` is the token of a session that is about to tell it, as in a subscription.
struct Untold {
  Conflict conflict;
  std::string teller;
};
std::vector<Untold> untold_conflicts(store::Sqlite& database, const std::string& caller);
void set_teller(store::Sqlite& database, std::int64_t id, const std::string& caller,
                const std::string& teller);
void release_teller(store::Sqlite& database, const std::string& teller);
// For the run's conflicts up to number `last`.
void set_told(store::Sqlite& database, const std::string& caller, const std::string& run_id,
              std::int64_t last);

}  // namespace palms::guard
