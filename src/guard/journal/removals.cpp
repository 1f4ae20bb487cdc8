#include "guard/journal/removals.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "guard/coverage.hpp"
#include "guard/journal/verdict.hpp"
#include "guard/workspace/paths.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "store/journal/versions.hpp"

namespace palms::guard {
namespace {

// The latest time at which it can have been removed or emptied. Nothing while it has content.
std::optional<WallTime> removed_by(std::string path) {
  auto info = os::link_info_of(path);
  if (info && info->size > 0) return std::nullopt;
  while (!info && os::parent_of(path) != path)
    info = os::link_info_of(path = std::string(os::parent_of(path)));
  return std::chrono::floor<Millis>(info.value_or(os::FileInfo()).modified);
}

}  // namespace

void warn_of_removal(store::Sqlite& database, RunList& runs,
                     const store::journal::TrackedFile& file) {
  using store::journal::Origin;
  using store::journal::Version;
  auto removed = removed_by(file.path);
  if (!removed) return;
  const auto versions = store::journal::versions_of(database, file.path);
  const auto edit = std::ranges::find(versions, file.version, &Version::id);
  if (edit == versions.end() || edit->origin != Origin::Edit || edit->size == 0) return;
  if (edit != versions.begin()) removed = std::min(*removed, versions.front().at);
  const auto is_explained = [&](const store::journal::ShellCall& call) {
    return call.began > edit->at && call.began <= *removed + file_clock_tick &&
           is_inside(call.scope.workspace, file.path);
  };
  if (std::ranges::any_of(store::journal::shell_calls(database), is_explained)) return;
  for (const auto& run : runs.recent(file.path, file.editor, *removed)) {
    if (run.began >= edit->at || run.ended + file_clock_tick < *removed || !run.may_write ||
        run.mode != task::GuardMode::Journal)
      continue;
    // A server that is stopped in the end has not been about to clear its files away.
    const auto outcome = runs.folder_of(run.row).look().outcome;
    if (!outcome || outcome->stop || outcome->until_stopped) continue;
    const auto name = relative_to(run.row.workspace, file.path);
    note_gap(runs.folder_of(run.row),
             fmt::format("{} was removed or emptied after the agent's edit, perhaps by this run; "
                         "`palms history {} --restore {}` brings the edit back",
                         name, shell_quote(name), edit->id));
  }
}

}  // namespace palms::guard
