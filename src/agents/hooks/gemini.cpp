// Gemini CLI's hooks. They name no subagent and give a call no id.
#include <array>

#include "agents/hooks/adapter.hpp"
#include "base/json.hpp"

namespace palms::agents::hooks {
namespace {

constexpr MomentName gemini_moments[] = {
    {"SessionStart", Moment::Start},    {"BeforeAgent", Moment::Prompt},
    {"BeforeTool", Moment::BeforeTool}, {"AfterTool", Moment::AfterTool},
    {"AfterAgent", Moment::Stop},
};

std::optional<Event> read_gemini(const Json& payload) {
  constexpr std::string_view palms_tools = "mcp_palms_";
  auto event = read_common(payload, gemini_moments);
  if (!event) return event;
  const auto tool = text_of(payload, "tool_name");
  const auto& input = member(payload, "tool_input");
  if (tool == "run_shell_command") {
    set_shell(*event, input);
    event->tool.in_background = flag_of(input, "is_background");
    move_into(*event, text_of(input, "dir_path"));
  } else if (tool == "write_file" || tool == "replace") {
    set_edit(*event, std::array{text_of(input, "file_path")});
    event->tool.failed = !member(member(payload, "tool_response"), "error").is_null();
  } else if (tool.starts_with(palms_tools)) {
    set_palms_tool(*event, tool.substr(palms_tools.size()), input);
  }
  return event;
}

Json write_for_gemini(const Event& event, const Answer& answer) {
  if (answer.kind == Answer::Kind::Context) return write_for_claude(event, answer);
  return {{"decision", "deny"}, {"reason", answer.text}};
}

}  // namespace

const Adapter gemini_adapter{"gemini", read_gemini, write_for_gemini};

}  // namespace palms::agents::hooks
