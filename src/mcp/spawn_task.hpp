// What a call of spawn_task asks for, whether it blocks or becomes a task.
#pragma once

#include <optional>

#include "client/wait/wait.hpp"
#include "mcp/arguments.hpp"
#include "task/contract.hpp"

namespace palms::mcp {

struct Spawn {
  task::Contract contract;
  client::WaitOptions::Until until = client::WaitOptions::Until::End;
  std::optional<Millis> wait;  // absent: as long as it takes, or the client allows
};

Result<Spawn> read_spawn(const Arguments& arguments);

}  // namespace palms::mcp
