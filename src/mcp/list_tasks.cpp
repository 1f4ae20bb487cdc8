// The tool list_tasks.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "base/text.hpp"
#include "client/project/project.hpp"
#include "client/query/inspect.hpp"
#include "mcp/call.hpp"
#include "mcp/replies.hpp"
#include "mcp/tools.hpp"

namespace palms::mcp {
namespace {

constexpr std::int64_t longest_list = 1000;
// This is the call that fetches the notices that did not fit elsewhere, so they come before old
// runs.
constexpr std::size_t most_notice_bytes = reply_budget * 5 / 8;

constexpr std::size_t most_task_bytes = reply_budget / 4;

constexpr Parameter list_parameters[] = {
    {"id", task::FieldType::Name, "one run, with its history"},
    {"all", task::FieldType::Flag, "every workspace"},
    {"live", task::FieldType::Flag, "only what still runs"},
    {"failed", task::FieldType::Flag, "only failures; with live, both"},
    {"limit", task::FieldType::Number, "most runs to list"},
};

Json describe_project(client::Session& session) {
  auto project = Json::object();
  const auto states = client::task_states(session);
  if (!states && states.error().code != Errc::NotFound)
    project["tasks_error"] = one_line(states.error().message, 500);
  std::size_t bytes = 0;
  for (const auto& state : states.value_or(std::vector<client::TaskState>())) {
    auto task = to_json(state);
    bytes += dump_json(task).size();
    if (bytes <= most_task_bytes) project["tasks"].push_back(std::move(task));
    if (bytes > most_task_bytes) project["more_tasks"] = "`palms tasks` lists them all";
  }
  return project;
}

Result<Json> list_tasks(Call& call, const Arguments& arguments) {
  const auto id = arguments.text("id");
  const auto limit = arguments.number("limit");
  client::ListOptions options{.all = arguments.flag("all"),
                              .live_only = arguments.flag("live"),
                              .failed_only = arguments.flag("failed")};
  if (limit) options.limit = static_cast<std::size_t>(std::min(*limit, longest_list));
  auto reply =
      id.empty() ? client::list(call.session(), options) : client::show(call.session(), id);
  if (!reply) return fail(reply.error());
  call.told = std::move(*reply);
  auto project = id.empty() ? describe_project(call.session()) : Json::object();
  const auto taken = room_for_pending_notices(call, most_notice_bytes) + dump_json(project).size();
  auto body = runs_body(call.told, task::Detail::Full,
                        limit ? std::numeric_limits<std::size_t>::max() : reply_budget - taken,
                        "for older runs, list_tasks with a limit above the number listed here");
  body.update(project);
  return body;
}

}  // namespace

const Tool list_tasks_tool{
    .name = "list_tasks",
    .description =
        "List this workspace's runs, live ones first, and its defined tasks. Finds forgotten ids.",
    .parameters = list_parameters,
    .run = list_tasks,
    .read_only = true,
};

}  // namespace palms::mcp
