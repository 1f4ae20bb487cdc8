// The tool stop_task.
#include <utility>

#include "client/control/stop.hpp"
#include "mcp/call.hpp"
#include "mcp/replies.hpp"
#include "mcp/tools.hpp"

namespace palms::mcp {
namespace {

constexpr Parameter stop_parameters[] = {
    {"id", task::FieldType::Name, "", true},
    {"reason", task::FieldType::Text},
    {"expect", task::FieldType::Flag, "signal nothing: you will end it another way within 60 s"},
};

Result<Json> stop_task(Call& call, const Arguments& arguments) {
  auto reply = client::stop(call.session(), arguments.text("id"),
                            {.reason = arguments.text("reason"),
                             .expect = arguments.flag("expect"),
                             .timeout = call.wait_time(),
                             .omits_seen_output = true});
  if (!reply) return fail(reply.error());
  call.told = std::move(*reply);
  return record_body(call.told);
}

}  // namespace

const Tool stop_task_tool{
    .name = "stop_task",
    .description = "Stop a run and all its processes, in place of kill. TERMINATED is no failure.",
    .parameters = stop_parameters,
    .run = stop_task,
};

}  // namespace palms::mcp
