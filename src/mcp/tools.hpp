// The tools: their list, and the way from `tools/call` to one of them and back.
//
// A tool is one file that defines a Tool, a line below, and a line in the table in tools.cpp.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include <optional>
#include "client/wait/wait.hpp"
#include "mcp/arguments.hpp"
#include "mcp/revision.hpp"
#include "task/contract.hpp"

namespace palms::mcp {

class Call;

// A model reads the list in every conversation.
constexpr std::size_t max_tool_list_bytes = 10000;

struct Tool {
  std::string_view name;
  std::string_view description;
  std::span<const Parameter> parameters;
  // Returns the body of the result, an object, and puts what that tells into Call::told.
  // Pending notices are added afterwards.
  Result<Json> (*run)(Call& call, const Arguments& arguments);
  bool read_only = false;
  bool starts_run = false;  // it takes a contract, and may be called as a task
};

extern const Tool spawn_task_tool;
extern const Tool wait_task_tool;
extern const Tool stop_task_tool;
extern const Tool list_tasks_tool;
extern const Tool read_log_tool;
extern const Tool resolve_writes_tool;
extern const Tool send_input_tool;

// The results of `tools/list` and `tools/call`.
Json tool_list(Revision revision);
RpcResult<Json> call_tool(Call& call);

// A result with `body` both as text and as structured content: each client shows only one.
Json tool_result(Json body, bool is_error);

// Whether a record reports that the work failed. A stop never does, whoever asked for it.
bool reports_failure(const Json& record);

// What a call of spawn_task asks for, whether it blocks or becomes a task.
struct Spawn {
  task::Contract contract;
  client::WaitOptions::Until until = client::WaitOptions::Until::End;
  std::optional<Millis> wait;  // absent: as long as it takes, or the client allows
  // In place of a contract: a project's task, or a run to repeat with some fields given anew.
  std::string task;
  std::string rerun;
  Json given;

  // The last record is that of the run that was asked for.
  Result<client::Reply> perform(client::Session& session, client::WaitOptions options) const;
};

Result<Spawn> read_spawn(const Arguments& arguments);

}  // namespace palms::mcp
