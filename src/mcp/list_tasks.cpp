// The tool list_tasks.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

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

constexpr Parameter list_parameters[] = {
    {"id", task::FieldType::Name, "one run, with its history"},
    {"all", task::FieldType::Flag, "every workspace"},
    {"limit", task::FieldType::Number},
};

Result<Json> list_tasks(Call& call, const Arguments& arguments) {
  const auto id = arguments.text("id");
  const auto limit = arguments.number("limit");
  client::ListOptions options{.all = arguments.flag("all")};
  if (limit) options.limit = static_cast<std::size_t>(std::min(*limit, longest_list));
  auto reply =
      id.empty() ? client::list(call.session(), options) : client::show(call.session(), id);
  if (!reply) return fail(reply.error());
  call.told = std::move(*reply);
  const auto budget = limit ? std::numeric_limits<std::size_t>::max()
                            : reply_budget - room_for_pending_notices(call, most_notice_bytes);
  return runs_body(call.told, task::Detail::Full, budget,
                   "for older runs, list_tasks with a limit above the number listed here");
}

}  // namespace

const Tool list_tasks_tool{
    .name = "list_tasks",
    .description = "List this workspace's runs, live ones first. Finds forgotten ids.",
    .parameters = list_parameters,
    .run = list_tasks,
    .read_only = true,
};

}  // namespace palms::mcp
