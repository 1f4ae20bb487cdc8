// The tool send_input.
#include <utility>

#include "client/control/send.hpp"
#include "mcp/call.hpp"
#include "mcp/replies.hpp"
#include "mcp/tools.hpp"

namespace palms::mcp {
namespace {

constexpr Parameter send_parameters[] = {
    {"id", task::FieldType::Name, "a run_id or task_id", true},
    {"text", task::FieldType::Text, "what to type"},
    {"newline", task::FieldType::Flag, "default true"},
    {"keys", task::FieldType::TextList, "in place of the newline: enter, up, tab, ctrl-c…"},
    {"eof", task::FieldType::Flag, "then end the input"},
    {"wait_ms", task::FieldType::Duration, "longest wait; never ends a run"},
};

Result<Json> send_input(Call& call, const Arguments& arguments) {
  client::SendOptions options{.newline = !arguments.given("newline") || arguments.flag("newline"),
                              .keys = arguments.texts("keys"),
                              .eof = arguments.flag("eof")};
  if (arguments.given("text") && (!arguments.text("text").empty() || !options.eof))
    options.text = arguments.text("text");
  if (const auto wait = arguments.duration("wait_ms")) options.timeout = call.wait_time(wait);
  auto reply = client::send(call.session(), arguments.text("id"), options);
  if (!reply) return fail(reply.error());
  call.told = std::move(*reply);
  return record_body(call.told);
}

}  // namespace

const Tool send_input_tool{
    .name = "send_input",
    .description = "Answer an interactive run. Returns the output that follows.",
    .parameters = send_parameters,
    .run = send_input,
};

}  // namespace palms::mcp
