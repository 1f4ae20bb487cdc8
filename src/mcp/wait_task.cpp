// The tool wait_task.
#include <utility>

#include "client/wait/wait.hpp"
#include "mcp/call.hpp"
#include "mcp/replies.hpp"
#include "mcp/tools.hpp"

namespace palms::mcp {
namespace {

constexpr Parameter wait_parameters[] = {
    {"ids", task::FieldType::TextList, "run_ids or task_ids", true},
    {"any", task::FieldType::Flag, "return when the first ends"},
    {"pattern", task::FieldType::Pattern, "also return on an unread line matching this RE2"},
    {"wait_ms", task::FieldType::Duration, "longest wait; never ends a run"},
};

Result<Json> wait_task(Call& call, const Arguments& arguments) {
  auto options = call.wait_options(arguments.duration("wait_ms"));
  options.any = arguments.flag("any");
  options.pattern = arguments.text("pattern");
  options.omits_seen_output = true;
  auto reply = client::wait(call.session(), arguments.texts("ids"), options);
  if (!reply) return fail(reply.error());
  call.told = std::move(*reply);
  return runs_body(call.told, task::Detail::Event, reply_budget,
                   "not all records fit: wait_task with the ids that are missing here");
}

}  // namespace

const Tool wait_task_tool{
    .name = "wait_task",
    .description = "Wait until runs end or give a notice. Use it in place of sleeping or polling.",
    .parameters = wait_parameters,
    .run = wait_task,
    .read_only = true,
};

}  // namespace palms::mcp
