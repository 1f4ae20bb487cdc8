// Codex's hooks.
#include "agents/hooks/adapter.hpp"
#include "base/json.hpp"

namespace palms::agents::hooks {
namespace {

constexpr MomentName codex_moments[] = {
    {"SessionStart", Moment::Start},
    {"UserPromptSubmit", Moment::Prompt},
    {"PreToolUse", Moment::BeforeTool},
    {"PostToolUse", Moment::AfterTool},
    {"Stop", Moment::Stop},
    {"SubagentStop", Moment::SubagentStop},
    {"SessionEnd", Moment::End},
};

std::optional<Event> read_codex(const Json& payload) {
  constexpr std::string_view palms_tools = "mcp__palms__";
  auto event = read_common(payload, codex_moments);
  if (!event) return event;
  // A subagent is a thread, whose id its MCP calls and its sandboxed shell calls carry alone.
  event->subagent = text_of(payload, "agent_id");
  const auto tool = text_of(payload, "tool_name");
  const auto& input = member(payload, "tool_input");
  if (tool == "Bash") {
    set_shell(*event, input);
  } else if (tool == "apply_patch") {
    set_edit(*event, paths_in_patch(text_of(input, "command")));
  } else if (tool.starts_with(palms_tools)) {
    set_palms_tool(*event, tool.substr(palms_tools.size()), input);
  }
  return event;
}

}  // namespace

const Adapter codex_adapter{"codex", read_codex, write_for_claude, Waking::ByCodexQueue};

}  // namespace palms::agents::hooks
