// A task lives in its run's folder, so it outlives its server and goes when the run is pruned.
// Its id is the run's, with ".2", ".3"… for later tasks on the same run. Its end never changes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/time.hpp"
#include "client/reply.hpp"

namespace palms::mcp {

struct TaskEnd {
  bool cancelled = false;
  WallTime at;
  Json body;                              // of the tool's result
  std::vector<client::Receipt> receipts;  // what that tells
};

struct Task {
  std::string id;
  std::string run_id;
  WallTime created_at;
  bool until_ready = false;
  bool attached = false;
  std::optional<WallTime> deadline;  // from the call's `wait_ms`
  std::optional<TaskEnd> end;
};

// Gives `task` its id.
Result<> create_task(client::Session& session, Task& task);
Result<Task> load_task(client::Session& session, const std::string& id);
std::vector<Task> tasks_of_run(client::Session& session, const std::string& run_id);

// Of several ends the first wins, and `task` gets that one.
void end_task(client::Session& session, Task& task, TaskEnd end);

}  // namespace palms::mcp
