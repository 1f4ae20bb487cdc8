// Weighs the evidence on who made a write that lost an edit. Pure.
#pragma once

#include <cstdint>
#include <optional>

#include "base/time.hpp"
#include "guard/journal/lost_edits.hpp"
#include "store/write_counts.hpp"

namespace palms::guard {

// A file's times come from a clock that may lag by this much.
constexpr Millis file_clock_tick{10};

// What a run's write counts say of it, from the weakest sign of having written a file.
enum class Activity {
  None,    // it wrote too little at that time
  Steady,  // it wrote enough, but so it did before, as a build does, or a watcher after each change
  Burst,   // it was quiet, and then wrote enough just when the file changed
  Exact,   // and that was as many bytes as the file has
};

struct FileWrite {
  WallTime from;
  WallTime to;
  std::uint64_t size = 0;
  WallTime previous;                               // when the file was last written before
  WallTime other_changes_since = WallTime::max();  // of any file, lately and in the run's time
};

// `overhead` is what the run may write for PALMS's own sake. Empty when the counts do not reach
// from before the write to after it.
std::optional<Activity> activity_during(const store::WriteCounts& counts, const FileWrite& write,
                                        std::uint64_t overhead = 0);

struct Evidence {
  Comparison content;
  bool in_git = false;    // git has this very content
  bool unread = false;    // nobody read the file between the last edit and the write
  bool by_agent = false;  // an edit that is lost came through a hook, or from PALMS

  Activity older_run = Activity::None;  // the strongest, of the runs that began before the edit
  Activity newer_run = Activity::None;  // and of those that began after it, and so saw it
  bool during_shell_call = false;       // one that began after the edit, and has no counts
  bool during_edit = false;             // an edit tool may have written on top of the write
  bool edit_waited = false;             // long enough for a permission prompt
};

enum class Verdict {
  Meant,        // or at least no run's doing
  Doubtful,     // a run may have done it, or somebody else on purpose
  Overwritten,  // a run did it, and may have seen the edit
  Stale,        // a run did it, and had not seen the edit
};

// For a write whose content loses an edit.
Verdict weigh(const Evidence& evidence);

}  // namespace palms::guard
