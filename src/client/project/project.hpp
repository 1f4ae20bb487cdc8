// Starts, stops and lists the tasks that a workspace's palms.toml or Procfile defines.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "client/control/stop.hpp"
#include "client/reply.hpp"
#include "client/wait/wait.hpp"
#include "project/task_file.hpp"

namespace palms::client {

// Each `cwd` on this machine is absolute. Errc::NotFound when the workspace has neither file.
Result<project::Tasks> load_tasks(Session& session);

// Starts those tasks and what they need, or joins them. One whose definition has changed is
// replaced. Without names: every server. The reply has a record for each, once each server is
// ready and each job has ended, or one of them never can.
Result<Reply> up(Session& session, const std::vector<std::string>& names, WaitOptions options);
// Whether a record of that reply is what `up` was to achieve.
bool is_up(const task::Record& record);
// A sentence on which tasks are not, and which still run. Empty when all are.
std::string shortfall_of(const Reply& reply);

// Stops those tasks, dependents first. Without names: all of them.
Result<Reply> down(Session& session, const std::vector<std::string>& names,
                   const StopOptions& options);

struct TaskState {
  project::Task task;  // masked
  std::optional<task::Record> latest;
};

Result<std::vector<TaskState>> task_states(Session& session);
Json to_json(const TaskState& state);

}  // namespace palms::client
