#include "client/wait/ends.hpp"

#include "runner/local/lost_tree.hpp"

namespace palms::client {

bool needs_settling(const Run& run, const store::Sighted& sighted) {
  if (sighted.as == store::Sighted::As::Void) return true;
  if (!sighted.outcome || run.row.standing != store::Standing::Live) return false;
  return sighted.outcome->status != task::Status::Lost || !store::living_child(run.folder());
}

void settle(store::Sqlite& database, const Run& run, const store::Sighted& sighted) {
  if (!needs_settling(run, sighted)) return;
  if (sighted.outcome) return store::note_end(database, run.row, *sighted.outcome);
  store::forget_run(database, run.row);
}

}  // namespace palms::client
