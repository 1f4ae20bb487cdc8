// Claude Code's hooks.
#include <array>

#include "agents/hooks/adapter.hpp"
#include "base/json.hpp"

namespace palms::agents::hooks {
namespace {

constexpr MomentName claude_moments[] = {
    {"SessionStart", Moment::Start},           {"UserPromptSubmit", Moment::Prompt},
    {"PreToolUse", Moment::BeforeTool},        {"PostToolUse", Moment::AfterTool},
    {"PostToolUseFailure", Moment::AfterTool}, {"Stop", Moment::Stop},
    {"SubagentStop", Moment::SubagentStop},    {"SessionEnd", Moment::End},
};

std::optional<Event> read_claude(const Json& payload) {
  constexpr std::string_view palms_tools = "mcp__palms__";
  // Cursor and VS Code run these hooks too. They have their own, and read other answers.
  if (payload.contains("conversation_id") ||
      (payload.contains("timestamp") && !payload.contains("permission_mode")))
    return std::nullopt;
  auto event = read_common(payload, claude_moments);
  if (!event) return event;
  const auto tool = text_of(payload, "tool_name");
  const auto& input = member(payload, "tool_input");
  if (tool == "Bash" || tool == "PowerShell") {
    set_shell(*event, input, tool == "Bash" ? ShellSyntax::Posix : ShellSyntax::PowerShell);
    event->tool.in_background = flag_of(input, "run_in_background");
  } else if (tool == "Edit" || tool == "MultiEdit" || tool == "Write" || tool == "NotebookEdit") {
    set_edit(*event, std::array{text_of(input, "file_path"), text_of(input, "notebook_path")});
    event->tool.failed = event->name == "PostToolUseFailure";
  } else if (tool.starts_with(palms_tools)) {
    set_palms_tool(*event, tool.substr(palms_tools.size()), input);
  }
  return event;
}

}  // namespace

Json write_for_claude(const Event& event, const Answer& answer) {
  if (answer.kind == Answer::Kind::BlockStop)
    return {{"decision", "block"}, {"reason", answer.text}};
  Json specific{{"hookEventName", event.name}};
  if (answer.kind == Answer::Kind::Deny) {
    specific["permissionDecision"] = "deny";
    specific["permissionDecisionReason"] = answer.text;
  } else {
    specific["additionalContext"] = answer.text;
  }
  return {{"hookSpecificOutput", std::move(specific)}};
}

const Adapter claude_adapter{"claude", read_claude, write_for_claude, Waking::ByRewakeHook};

}  // namespace palms::agents::hooks
