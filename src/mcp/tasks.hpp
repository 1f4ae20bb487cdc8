// Both designs of MCP tasks: that of revision 2025-11-25, and the extension that replaced it.
//
// A task is a call of spawn_task that does not block. It completes when that call would have
// returned, were there no limit of the client's.
#pragma once

#include <optional>

#include "mcp/arguments.hpp"
#include "mcp/revision.hpp"

namespace palms::mcp {

class Call;

// In the old design the client decides. With the extension it only allows.
bool demands_task(const Request& request);

// Starts the run, and gives the result that announces its task. Nothing is started or returned
// where a task is not demanded and the call would not block anyway.
Result<std::optional<Json>> start_task(Call& call, const Arguments& arguments);

// The result of a `tasks/*` request.
RpcResult<Json> call_task_method(Call& call);

}  // namespace palms::mcp
