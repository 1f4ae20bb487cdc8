// The tool resolve_writes.
#include <utility>

#include "client/guard/resolve.hpp"
#include "mcp/call.hpp"
#include "mcp/replies.hpp"
#include "mcp/tools.hpp"

namespace palms::mcp {
namespace {

constexpr Parameter resolve_parameters[] = {
    {"id", task::FieldType::Name, "a run_id or task_id", true},
    {"action", task::FieldType::Choice, "what to do with the writes", true,
     client::resolve_actions},
    {"paths", task::FieldType::TextList, "only these files"},
};

Result<Json> resolve_writes(Call& call, const Arguments& arguments) {
  const auto action = client::resolve_action_named(arguments.text("action"));
  PALMS_TRY(action);
  auto resolution =
      client::resolve(call.session(), arguments.text("id"), *action, arguments.texts("paths"));
  PALMS_TRY(resolution);
  auto body = to_json(*resolution, reply_budget / 2);
  call.told = std::move(resolution->reply);
  return body;
}

}  // namespace

const Tool resolve_writes_tool{
    .name = "resolve_writes",
    .description = "Settle a run's conflicts (merge keeps both changes) or staged writes.",
    .parameters = resolve_parameters,
    .run = resolve_writes,
};

}  // namespace palms::mcp
