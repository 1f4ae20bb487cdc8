// Each write that lost an edit, what became of it, and who has been told.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "store/journal/database.hpp"
#include "task/record.hpp"

namespace palms::store::journal {

struct Conflict {
  // The numbers are stored.
  enum class State {
    Open,       // it waits for `resolve`
    Repairing,  // the file may or may not hold `result` yet; nobody is told
    Repaired,
    Doubtful,  // the evidence is not enough for a conflict, so it is told as a warning
    Settled,
  };

  std::int64_t id = 0;
  std::string path;
  task::Conflict::Kind kind = task::Conflict::Kind::Overwritten;
  // Kept versions: the one that the writer read, the one with the edits, the writer's, and the one
  // that the file was left with. All are 0 for a file of which no copy is kept.
  std::int64_t base = 0;
  std::int64_t edited = 0;
  std::int64_t written = 0;
  std::set<std::string> run_ids;
  std::int64_t result = 0;
  State state = State::Open;
  WallTime at;
};

// Returns its number.
std::int64_t add_conflict(Sqlite& database, const Conflict& conflict,
                          const std::set<std::string>& audience);
// Its kind, result and state.
void update_conflict(Sqlite& database, const Conflict& conflict);
void remove_conflict(Sqlite& database, std::int64_t id);
// Spares the open ones.
void drop_conflicts_before(Sqlite& database, WallTime time);

// Each is oldest first.
std::vector<Conflict> conflicts_at(Sqlite& database, const std::string& path);
std::vector<Conflict> conflicts_of(Sqlite& database, const std::string& run_id);
// Those in the workspace, and those that are for the caller to hear of. Without a scope, all.
std::vector<Conflict> open_conflicts(Sqlite& database, const Scope* scope = nullptr);

// `teller` is the token of a session that is about to tell it, as in a subscription.
struct Untold {
  Conflict conflict;
  std::string teller;
};
std::vector<Untold> untold_conflicts(Sqlite& database, const std::string& caller);
std::set<std::string> callers_to_tell(Sqlite& database);
void set_teller(Sqlite& database, std::int64_t id, const std::string& caller,
                const std::string& teller);
void release_teller(Sqlite& database, const std::string& teller);
// For the run's conflicts up to number `last`.
void set_told(Sqlite& database, const std::string& caller, const std::string& run_id,
              std::int64_t last);
// Whoever was told of conflict `from` need not be told of `to`.
void copy_told(Sqlite& database, std::int64_t from, std::int64_t to);

// `heir` takes the caller's place as the one to hear of what becomes of its edits.
void transfer_edits(Sqlite& database, const std::string& caller, const std::string& heir);

}  // namespace palms::store::journal
