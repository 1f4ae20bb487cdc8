// Finds the run that an id means.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/session.hpp"
#include "store/run.hpp"

namespace palms::client {

using store::Run;

// `id` is a run_id, or a task_id, which means the latest run of that name in this workspace, or
// one that was started from here with another `cwd`.
Result<Run> find_run(Session& session, const std::string& id);
Result<Run> find_run(Session& session, const std::string& id, const std::string& workspace);
// Each run once, in the order given.
Result<std::vector<Run>> find_runs(Session& session, const std::vector<std::string>& ids);

// The latest run of that name that a keeper has, or is about to get.
std::optional<store::RunRow> latest_named(store::Sqlite& database, const store::Home& home,
                                          const std::string& workspace, const std::string& task_id);

Error no_such_run(Session& session, const std::string& id);

}  // namespace palms::client
