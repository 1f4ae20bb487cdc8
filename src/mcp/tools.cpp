#include "mcp/tools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "mcp/call.hpp"
#include "mcp/replies.hpp"
#include "mcp/tasks.hpp"
#include "os/path.hpp"

namespace palms::mcp {
namespace {

constexpr std::array all_tools{
    &spawn_task_tool, &wait_task_tool,      &stop_task_tool,  &list_tasks_tool,
    &read_log_tool,   &resolve_writes_tool, &send_input_tool,
};

Json describe_tool(const Tool& tool, Revision revision) {
  Json json{{"name", tool.name},
            {"description", tool.description},
            {"inputSchema", input_schema(tool.parameters, tool.starts_run)}};
  if (tool.read_only && revision >= Revision::Mar2025) json["annotations"]["readOnlyHint"] = true;
  if (tool.starts_run) {
    if (revision == Revision::Nov2025) json["execution"]["taskSupport"] = "optional";
    // Claude Code would otherwise hide it behind its tool search.
    if (revision >= Revision::Jun2025) json["_meta"]["anthropic/alwaysLoad"] = true;
  }
  return json;
}

RpcResult<const Tool*> tool_named(const std::string& name) {
  std::vector<std::string_view> names;
  for (const auto* tool : all_tools) {
    if (tool->name == name) return tool;
    names.push_back(tool->name);
  }
  return rpc_fail(RpcCode::InvalidParams, fmt::format(R"(unknown tool "{}"; the tools are {})",
                                                      one_line(name, 80), fmt::join(names, ", ")));
}

Json refusal_result(const Error& error) {
  return tool_result({{"error", {{"code", name_of(error.code)}, {"message", error.message}}}},
                     true);
}

}  // namespace

Json tool_list(Revision revision) {
  Json list;
  for (const auto* tool : all_tools) list["tools"].push_back(describe_tool(*tool, revision));
  return list;
}

RpcResult<Json> call_tool(Call& call) {
  const auto& request = call.request();
  const auto found = tool_named(text_of(request.params, "name"));
  if (!found) return tl::unexpected(found.error());
  const auto& tool = **found;
  const bool demanded = demands_task(request);
  if (demanded && !tool.starts_run) {
    return rpc_fail(RpcCode::NoSuchMethod, fmt::format("{} cannot be called as a task", tool.name));
  }
  // A client that demands a task can read no tool result in its place.
  const auto refuse = [&](const Error& error) -> RpcResult<Json> {
    call.told = {};
    if (demanded) return rpc_fail(error);
    return refusal_result(error);
  };

  const auto arguments =
      Arguments::read(member(request.params, "arguments"), tool.parameters, tool.starts_run);
  if (!arguments) return refuse(arguments.error());
  if (tool.starts_run && !arguments->given("rerun") &&
      text_of(arguments->contract(), "host").empty() &&
      !os::is_absolute(text_of(arguments->contract(), "cwd"))) {
    if (const auto known = call.require_known_folder(); !known) return refuse(known.error());
  }
  if (tool.starts_run && (demanded || request.peer.declares_tasks)) {
    auto task = start_task(call, *arguments);
    if (!task) return refuse(task.error());
    if (*task) return std::move(**task);
  }
  auto body = tool.run(call, *arguments);
  if (!body) return refuse(body.error());
  add_pending_notices(call, *body);
  const bool failed = tool.starts_run && reports_failure(*body);
  return tool_result(std::move(*body), failed);
}

Json tool_result(Json body, bool is_error) {
  Json result;
  result["content"].push_back({{"type", "text"}, {"text", dump_json(body)}});
  result["structuredContent"] = std::move(body);
  result["isError"] = is_error;
  return result;
}

bool reports_failure(const Json& record) {
  return std::ranges::any_of(member(record, "runs"), reports_failure) ||
         text_of(record, "state") == name_of(task::State::Failed);
}

}  // namespace palms::mcp
