// VS Code's hooks.
#include <string>
#include <vector>

#include "agents/hooks/adapter.hpp"
#include "base/json.hpp"
#include "shell/script.hpp"

namespace palms::agents::hooks {
namespace {

constexpr MomentName vscode_moments[] = {
    {"SessionStart", Moment::Start},
    {"PreToolUse", Moment::BeforeTool},
    {"PostToolUse", Moment::AfterTool},
    {"Stop", Moment::Stop},
};

constexpr std::string_view vscode_edit_tools =
    "create_file replace_string_in_file multi_replace_string_in_file insert_edit_into_file "
    "edit_notebook_file apply_patch editFiles createFile";

std::vector<std::string> paths_in_edit(const Json& input) {
  auto paths = paths_in_patch(text_of(input, "input"));
  paths.push_back(first_text_of(input, {"filePath", "path"}));
  for (auto& path : texts_of(input, "files")) paths.push_back(std::move(path));
  for (const auto& change : member(input, "replacements"))
    paths.push_back(text_of(change, "filePath"));
  return paths;
}

std::optional<Event> read_vscode(const Json& payload) {
  constexpr std::string_view palms_tools = "mcp_palms_";
  const auto conversation = first_text_of(payload, {"session_id", "sessionId"});
  auto event = read_common(
      {{"hook_event_name", first_text_of(payload, {"hook_event_name", "hookEventName"})},
       {"session_id", conversation.empty() ? "vscode" : conversation},
       {"tool_use_id", text_of(payload, "tool_use_id")},
       {"stop_hook_active", flag_of(payload, "stop_hook_active")},
       {"cwd", text_of(payload, "cwd")}},
      vscode_moments);
  if (!event) return event;
  const auto tool = text_of(payload, "tool_name");
  const auto& input = member(payload, "tool_input");
  if (shell::is_listed(tool, "run_in_terminal runTerminalCommand")) {
    set_shell(*event, input);
    event->tool.in_background = flag_of(input, "isBackground");
  } else if (shell::is_listed(tool, vscode_edit_tools)) {
    set_edit(*event, paths_in_edit(input));
  } else if (tool.starts_with(palms_tools) && !event->folder.empty()) {
    set_palms_tool(*event, tool.substr(palms_tools.size()), input);
  }
  return event;
}

Json write_for_vscode(const Event& event, const Answer& answer) {
  if (answer.kind != Answer::Kind::BlockStop) return write_for_claude(event, answer);
  return {{"hookSpecificOutput",
           {{"hookEventName", event.name}, {"decision", "block"}, {"reason", answer.text}}}};
}

}  // namespace

const Adapter vscode_adapter{"vscode", read_vscode, write_for_vscode};

}  // namespace palms::agents::hooks
