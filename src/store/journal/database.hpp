// The write guard's database, and the flags that let a call with nothing to guard stay out of it.
// A database that is damaged is set aside, and an empty one takes its place.
#pragma once

#include <cstdint>
#include <string>

#include "base/time.hpp"
#include "store/home.hpp"
#include "store/index/state.hpp"

namespace palms::store::journal {

State::Schema schema_in(const Home& home);

// Overwrites what was deleted, in the write-ahead log too. Throws when others keep it busy.
void erase_deleted(Sqlite& database);

// The files in a workspace, and those that a caller edited anywhere. Either may be empty.
struct Scope {
  std::string workspace;
  std::string caller;
};

// An empty file flags each workspace and caller for which the journal tracks a file, or has a
// conflict that is open or untold. Flags change only inside the journal's transactions.
bool is_flagged(const Home& home, const Scope& scope);
bool has_flags(const Home& home);
void set_flags(const Home& home, const Scope& scope);  // throws SqlError
void clear_flags(const Home& home, const Scope& scope);
void clear_all_flags(const Home& home);

// For use inside store/journal/.

inline std::int64_t stored(WallTime time) {
  return time.time_since_epoch().count();
}
inline WallTime time_in(const Rows& rows, int column) {
  return WallTime(Millis(rows.number(column)));
}

// A path is in the workspace when it sorts after `above` and before `below`.
struct PathBounds {
  std::string above;
  std::string below;
};
PathBounds bounds_of(const std::string& workspace);

}  // namespace palms::store::journal
