#include "client/wait/ends.hpp"

#include "guard/stage/folder.hpp"

namespace palms::client {

bool needs_settling(const Run& run, const store::RunProbe& probe) {
  if (probe.as == store::RunProbe::As::Void) return true;
  if (!probe.outcome || run.row.index_state != store::IndexState::Live) return false;
  if (probe.outcome->status == task::Status::Lost) return !run.folder().has_processes();
  return probe.outcome->leftovers.empty() || !run.folder().keeps_processes();
}

void settle(store::Sqlite& database, const Run& run, const store::RunProbe& probe) {
  if (!needs_settling(run, probe)) return;
  if (!probe.outcome) return store::forget_run(database, run.row);
  if (store::may_outlast_its_event(*probe.outcome)) (void)run.folder().found_gone();
  store::note_end(database, run.row, *probe.outcome, guard::stage_disk_bytes(run.folder()));
}

}  // namespace palms::client
