#include "client/query/lookup.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "base/text.hpp"
#include "store/index/state.hpp"

namespace palms::client {
namespace {

bool is_void(const store::Home& home, const std::string& run_id) {
  return store::RunFolder(home, run_id).look().as == store::RunProbe::As::Void;
}

// The runs of that name to which a caller in this workspace gave a `cwd` outside it, newest first.
std::vector<Run> started_from_here(Session& session, const std::string& task_id) {
  std::vector<Run> runs;
  const auto state = session.state();
  std::vector<store::RunRow> rows;
  if (state)
    (void)(*state)->read(
        [&](store::Sqlite& database) { rows = store::runs_by_name(database, task_id); });
  for (auto& row : rows) {
    if (row.workspace == session.workspace()) continue;
    Run run{(*state)->home(), std::move(row)};
    if (run.folder().manifest().value_or(store::Manifest()).started_from == session.workspace())
      runs.push_back(std::move(run));
  }
  return runs;
}

}  // namespace

std::optional<store::RunRow> latest_named(store::Sqlite& database, const store::Home& home,
                                          const std::string& workspace,
                                          const std::string& task_id) {
  auto candidates = store::runs_by_name(database, workspace, task_id);
  if (store::is_run_id(task_id)) {  // the name of a run that was given none
    const auto unnamed = store::run_by_id(database, task_id);
    if (unnamed && unnamed->workspace == workspace) candidates.push_back(*unnamed);
  }
  for (auto& row : candidates) {
    if (!is_void(home, row.run_id)) return std::move(row);
  }
  return std::nullopt;
}

Result<Run> find_run(Session& session, const std::string& id) {
  auto found = find_run(session, id, session.workspace());
  if (found ? found->row.run_id == id || found->folder().is_live()
            : found.error().code != Errc::NotFound)
    return found;
  auto elsewhere = started_from_here(session, id);
  const auto has_processes = [](const Run& run) { return run.folder().has_processes(); };
  if (std::ranges::count_if(elsewhere, has_processes) > 1) {
    return fail(Errc::BadInput,
                fmt::format("several live runs in other folders are named \"{}\", so give the "
                            "run_id; `palms list --all --live` shows them",
                            one_line(id, 100)));
  }
  if (const auto live = std::ranges::find_if(elsewhere, has_processes); live != elsewhere.end())
    return *live;
  if (elsewhere.empty() || (found && found->row.seq > elsewhere.front().row.seq)) return found;
  return elsewhere.front();
}

Result<Run> find_run(Session& session, const std::string& id, const std::string& workspace) {
  const auto state = session.state();
  if (!state) return fail(state.error());
  const auto& home = (*state)->home();
  const bool has_folder = store::is_run_id(id) && !is_void(home, id);
  std::optional<store::RunRow> row;
  std::optional<store::RunRow> elsewhere;
  const auto& caller = session.caller();
  const auto read = (*state)->read([&](store::Sqlite& database) {
    row = has_folder ? store::run_by_id(database, id) : latest_named(database, home, workspace, id);
    // The caller may have moved to another workspace. A guess could stop the wrong run, so this
    // only goes into the error.
    if (!row && !has_folder) elsewhere = store::run_named_by(database, caller, id);
  });
  if (row) return Run{home, std::move(*row)};
  // Asking by run_id works also without the database.
  if (has_folder && (read || read.error().code != Errc::NewerFormat))
    return Run{home, {.run_id = id}};
  PALMS_TRY(read);
  auto error = no_such_run(session, id);
  if (elsewhere) {
    error.message = fmt::format(
        "no run is named \"{}\" in the workspace {}; you started one in {}, whose run_id is {}",
        one_line(id, 100), session.workspace(), elsewhere->workspace, elsewhere->run_id);
  }
  return fail(std::move(error));
}

Result<std::vector<Run>> find_runs(Session& session, const std::vector<std::string>& ids) {
  std::vector<Run> runs;
  for (const auto& id : ids) {
    auto run = find_run(session, id);
    PALMS_TRY(run);
    const auto same = [&](const Run& other) { return other.row.run_id == run->row.run_id; };
    if (std::ranges::none_of(runs, same)) runs.push_back(std::move(*run));
  }
  return runs;
}

Error no_such_run(Session& session, const std::string& id) {
  return {
      Errc::NotFound,
      fmt::format(
          "no run has the run_id or task_id \"{}\" in the workspace {}; {} shows the known ones",
          one_line(id, 100), session.workspace(),
          session.dialect() == Dialect::Mcp ? "list_tasks" : "`palms list --all`")};
}

}  // namespace palms::client
