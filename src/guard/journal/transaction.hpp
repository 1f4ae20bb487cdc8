// One transaction of the journal: takes in new versions of files, and opens and closes conflicts.
// For use inside guard/.
#pragma once

#include <cstddef>
#include <set>
#include <string>

#include "guard/journal/conflicts.hpp"
#include "guard/journal/loss.hpp"
#include "guard/journal/roster.hpp"
#include "guard/journal/tracked_files.hpp"
#include "guard/journal/versions.hpp"

namespace palms::guard {

// A writer's output reaches the file in multiples of this, until its last piece.
constexpr std::size_t write_buffer_bytes = 4096;

class JournalTransaction {
 public:
  JournalTransaction(store::Sqlite& sqlite, const store::Home& home, Roster& runs)
      : database(sqlite), roster(runs), home_(home) {}

  // Begins to follow a file from the version `first`.
  TrackedFile begin(const std::string& path, const Snapshot& first);

  // Brings the trail up to `now`. Only Origin::Write can lose an edit.
  void advance(TrackedFile& trail, const Snapshot& now, Origin origin);

  // The same for a write that a look came upon by chance. One that seems half done is passed over
  // while its writer may be at work: it would else count as an edit, or as losing one.
  void observe(TrackedFile& trail, const Snapshot& now);

  // The changes since the edit's first hook turn out to be that edit, though a look in between
  // took them for another's.
  void reclaim(TrackedFile& trail, const Snapshot& now);

  // Saves the trail, or drops it if nothing can come of it any more.
  void finish(TrackedFile trail);

  // Warns the runs that are live over this file.
  void note_gap(const std::string& path, const std::string& cause);

  // Keeps the journal within its size. It throws where open conflicts alone exceed that.
  void trim();

  // The callers that have a new conflict to hear of.
  const std::set<std::string>& audience() const { return audience_; }

  const store::Home& home() const { return home_; }

  store::Sqlite& database;
  Roster& roster;

 private:
  Judgement judge(const TrackedFile& trail, Revision& revision, const Snapshot& now);
  bool may_be_half_written(const TrackedFile& trail, const Snapshot& now);
  void report(const TrackedFile& trail, const Loss& loss, std::int64_t written);
  void mark(TrackedFile& trail, std::vector<EditedHunk> marks);
  void follow_change(TrackedFile& trail, const Content& old, const Snapshot& now, Origin origin,
                     std::int64_t version);
  void close_mended(TrackedFile& trail, const std::vector<Conflict>& conflicts,
                    const Snapshot& now);
  void flag(const Scope& scope);

  const store::Home& home_;
  std::set<std::string> audience_;
  bool grew_ = false;
};

// When the version was written, as far as the file system tells. `known` is when the version before
// it was last seen.
Period period_of_write(const std::string& path, const Snapshot& now, WallTime known);

// Whether the version may be that of an edit whose second hook is still to come.
bool may_be_the_edit(const TrackedFile& trail, const Snapshot& now);

// A file that cannot be kept is followed no further, unless it has a conflict.
void give_up(JournalTransaction& pass, const std::string& path, const Error& error);

// What tells later that the file is unchanged.
std::string current_stamp(const std::string& path);

// A warning that says what is not covered.
std::string gap_warning(const std::string& workspace, const std::string& path, std::string cause);

}  // namespace palms::guard
