// Finds the run that an id means.
#pragma once

#include <optional>
#include <string>

#include "client/session.hpp"
#include "store/run.hpp"

namespace palms::client {

using store::Run;

// `id` is a run_id, or a task_id, which means the latest run of that name in this workspace.
Result<Run> find_run(Session& session, const std::string& id);
Result<Run> find_run(Session& session, const std::string& id, const std::string& workspace);

// The latest run of that name that a keeper has, or is about to get.
std::optional<store::RunRow> latest_named(store::Sqlite& database, const store::Home& home,
                                          const std::string& workspace, const std::string& task_id);

Error no_such_run(Session& session, const std::string& id);

}  // namespace palms::client
