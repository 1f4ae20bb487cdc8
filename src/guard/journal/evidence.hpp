// Gathers what can be known of who wrote a file: from its versions, the runs' write counts, the
// agents' calls, git and the file system. It changes nothing.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "guard/journal/runs.hpp"
#include "guard/journal/verdict.hpp"
#include "guard/workspace/user_file.hpp"
#include "store/journal/conflicts.hpp"
#include "store/journal/tracked_files.hpp"
#include "store/journal/versions.hpp"

namespace palms::guard {

namespace journal = store::journal;

// A write that no earlier check has seen.
struct NewWrite {
  const journal::TrackedFile& file;
  const Snapshot& now;
  const std::vector<journal::Conflict>& conflicts;  // the file's earlier ones
  bool during_edit = false;  // between the hooks of an edit tool, which may have written too
};

struct Finding {
  Verdict verdict = Verdict::Meant;
  bool loses_an_edit = false;
  bool may_learn_more = false;  // a live run has no counts, and its end would speak for it
  std::int64_t base = 0;        // the version that the writer read
  std::vector<RunSpan> writers;
  std::set<std::string> editors;
};

// `current` is the content of the file's tracked version.
Finding examine_write(store::Sqlite& database, RunList& runs, const NewWrite& write,
                      const Content& current);
// For a file of which no copy is kept. The most that can be said of it is Verdict::Doubtful.
Finding examine_uncopied_write(store::Sqlite& database, RunList& runs, const NewWrite& write);

// What the counts say of a run at the time that this version was written.
std::optional<Activity> activity_at(const store::WriteCounts& counts,
                                    const journal::Version& version);

// When the content was written. `known` is when the version before it was last seen.
WallTime time_of_write(const Snapshot& now, WallTime known);

// Has the keepers count their runs' writes now, and often for a while. With a `wait`, they store
// their counts, and this waits for that.
void ask_to_count_writes(const RunList& runs, const std::vector<store::RunRow>& rows,
                         Millis wait = {});

// Throws where the version is damaged, so that the journal is set aside.
Content kept_content(store::Sqlite& database, std::int64_t version);

}  // namespace palms::guard
