// The other half of opencode_plugin.js, which makes these payloads and reads these answers.
#include <array>

#include "agents/hooks/adapter.hpp"
#include "base/json.hpp"

namespace palms::agents::hooks {
namespace {

constexpr MomentName opencode_moments[] = {
    {"session.start", Moment::Start},
    {"chat.message", Moment::Prompt},
    {"tool.execute.before", Moment::BeforeTool},
    {"tool.execute.after", Moment::AfterTool},
    {"session.idle", Moment::Stop},
    {"subagent.stop", Moment::SubagentStop},
};

std::optional<Event> read_opencode(const Json& payload) {
  constexpr std::string_view palms_tools = "palms_";
  auto event = read_common(payload, opencode_moments);
  if (!event) return event;
  const auto tool = text_of(payload, "tool_name");
  const auto& input = member(payload, "tool_input");
  if (tool == "bash") {
    set_shell(*event, input);
    move_into(*event, text_of(input, "workdir"));
  } else if (tool == "edit" || tool == "multiedit" || tool == "write") {
    set_edit(*event, std::array{text_of(input, "filePath")});
  } else if (tool == "patch" || tool == "apply_patch") {
    set_edit(*event, paths_in_patch(text_of(input, "patchText")));
  } else if (tool.starts_with(palms_tools)) {
    set_palms_tool(*event, tool.substr(palms_tools.size()), input);
  }
  return event;
}

Json write_for_opencode(const Event& /*event*/, const Answer& answer) {
  return {{answer.kind == Answer::Kind::Deny ? "deny" : "context", answer.text}};
}

}  // namespace

const Adapter opencode_adapter{"opencode", read_opencode, write_for_opencode, Waking::ByPlugin};

}  // namespace palms::agents::hooks
