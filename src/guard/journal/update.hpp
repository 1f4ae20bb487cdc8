// Brings the journal up to date with one file. The plan is made outside any transaction, since it
// may wait for keepers and for git. For use inside guard/journal/.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "guard/journal/evidence.hpp"
#include "guard/journal/journal.hpp"
#include "store/journal/versions.hpp"

namespace palms::guard {

struct Update {
  enum class Action {
    None,
    Copy,     // the file as it is now, which is not tracked
    Wait,     // the write may be half done, or may be an edit whose second hook is to come
    Record,   // the file as it is now, and a conflict if there is one
    Recover,  // somebody else has begun a repair, and may have been killed
  };

  const FileChange* change = nullptr;
  Action action = Action::None;
  std::optional<journal::TrackedFile> tracked;  // as the plan found it
  bool differs = false;                         // from the tracked version
  journal::Origin origin = journal::Origin::Write;
  std::optional<journal::Conflict> conflict;
  Finding finding;
};

// `after_edit`: an edit tool has just finished with the file.
Update plan_update(store::Sqlite& database, RunList& runs, const FileChange& change,
                   bool after_edit);

// In a transaction. False when another process has got to the file since the plan was made.
bool apply_update(store::Sqlite& database, RunList& runs, const Update& update);

// Keeps `now` as the file's version, and as its first where it has none.
void advance(store::Sqlite& database, journal::TrackedFile& file, const Snapshot& now,
             journal::Origin origin);

// What tells later that the file is unchanged.
std::string current_stamp(const std::string& path);

}  // namespace palms::guard
