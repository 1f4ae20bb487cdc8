// The tool stop_task.
#include <utility>

#include "client/control/stop.hpp"
#include "client/project/project.hpp"
#include "mcp/call.hpp"
#include "mcp/replies.hpp"
#include "mcp/tools.hpp"

namespace palms::mcp {
namespace {

constexpr Parameter stop_parameters[] = {
    {"id", task::FieldType::Name, "a run_id or task_id"},
    {"ids", task::FieldType::TextList, "several of those"},
    {"task", task::FieldType::Name, "in place of id: a task of palms.toml"},
    {"reason", task::FieldType::Text, "why, for the record"},
    {"expect", task::FieldType::Flag, "signal nothing: you will end it another way within 60 s"},
};

Result<Json> stop_task(Call& call, const Arguments& arguments) {
  const auto task = arguments.text("task");
  auto ids = arguments.texts("ids");
  if (!arguments.text("id").empty()) ids.push_back(arguments.text("id"));
  if (task.empty() == ids.empty())
    return fail(Errc::BadInput,
                task.empty() ? "id is required" : "id and task are both given; keep one");
  const client::StopOptions options{.reason = arguments.text("reason"),
                                    .expect = arguments.flag("expect"),
                                    .timeout = call.wait_time(),
                                    .omits_seen_output = true};
  auto reply = task.empty() ? client::stop_each(call.session(), ids, options)
                            : client::down(call.session(), {task}, options);
  if (!reply) return fail(reply.error());
  call.told = std::move(*reply);
  return task.empty() && arguments.texts("ids").empty()
             ? record_body(call.told)
             : runs_body(call.told, task::Detail::Event, reply_budget,
                         "not all records fit: list_tasks has the others");
}

}  // namespace

const Tool stop_task_tool{
    .name = "stop_task",
    .description = "Stop a run and all its processes, in place of kill. TERMINATED is no failure.",
    .parameters = stop_parameters,
    .run = stop_task,
};

}  // namespace palms::mcp
