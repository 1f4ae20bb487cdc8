#include "client/query/lookup.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "store/index/state.hpp"

namespace palms::client {
namespace {

bool is_void(const store::Home& home, const std::string& run_id) {
  return store::RunFolder(home, run_id).look().as == store::RunProbe::As::Void;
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
  return find_run(session, id, session.workspace());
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
    // A run given another `cwd` has its name in that workspace. A guess could stop the wrong run,
    // so this only goes into the error.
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

Error no_such_run(Session& session, const std::string& id) {
  return {
      Errc::NotFound,
      fmt::format(
          "no run has the run_id or task_id \"{}\" in the workspace {}; {} shows the known ones",
          one_line(id, 100), session.workspace(),
          session.dialect() == Dialect::Mcp ? "list_tasks" : "`palms list --all`")};
}

}  // namespace palms::client
