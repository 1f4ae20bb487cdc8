// An edited file that is gone or empty. A removal writes no bytes, so the counts cannot tell who
// did it, and PALMS only warns.
#pragma once

#include "guard/journal/runs.hpp"
#include "store/journal/tracked_files.hpp"

namespace palms::guard {

// For a file that no live run guards any longer: warns the runs that may have removed it.
void warn_of_removal(store::Sqlite& database, RunList& runs,
                     const store::journal::TrackedFile& file);

}  // namespace palms::guard
