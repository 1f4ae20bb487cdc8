// Brings the database's idea of which runs are live up to date with their folders.
#pragma once

#include "client/query/lookup.hpp"

namespace palms::client {

// Inside a write transaction. A LOST run stays among the live ones while its command runs, so
// that `list` and `stop --mine` find it.
void settle(store::Sqlite& database, const Run& run, const store::RunProbe& probe);

// Whether `settle` has anything to write.
bool needs_settling(const Run& run, const store::RunProbe& probe);

}  // namespace palms::client
