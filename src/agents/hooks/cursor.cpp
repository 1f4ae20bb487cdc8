// Cursor's hooks.
#include <array>
#include <string>
#include <utility>

#include "agents/hooks/adapter.hpp"
#include "base/json.hpp"
#include "os/path.hpp"

namespace palms::agents::hooks {
namespace {

// Only those whose answer reaches the model. After any other, a notice would be lost.
constexpr MomentName cursor_moments[] = {
    {"sessionStart", Moment::Start},
    {"preToolUse", Moment::BeforeTool},
    {"postToolUse", Moment::AfterTool},
    {"postToolUseFailure", Moment::AfterTool},
    {"stop", Moment::Stop},
};

std::optional<Event> read_cursor(const Json& payload) {
  constexpr std::string_view mcp_tools = "MCP:";
  const auto roots = texts_of(payload, "workspace_roots");
  auto folder = text_of(payload, "cwd");
  const bool folder_is_sure = !folder.empty() || roots.size() == 1;
  if (folder.empty() && !roots.empty()) folder = roots.front();
  if (folder.starts_with('/') && os::is_absolute(folder.substr(1))) folder.erase(0, 1);  // "/c:/x"
  auto event =
      read_common({{"hook_event_name", text_of(payload, "hook_event_name")},
                   {"session_id", first_text_of(payload, {"conversation_id", "session_id"})},
                   {"tool_use_id", text_of(payload, "tool_use_id")},
                   {"cwd", folder}},
                  cursor_moments);
  // The hook's own folder is that of its settings.
  if (!event || event->folder.empty()) return std::nullopt;
  // A follow-up must not restart a turn that the user has cut short.
  event->was_blocked =
      number_of(payload, "loop_count") > 0 || text_of(payload, "status") != "completed";
  const auto tool = text_of(payload, "tool_name");
  const auto& input = member(payload, "tool_input");
  if (tool == "Shell") {
    set_shell(*event, input);
    move_into(*event, first_text_of(input, {"cwd", "working_directory"}));
  } else if (tool == "Write" || tool == "Edit" || tool == "StrReplace" || tool == "Delete") {
    set_edit(*event, std::array{first_text_of(input, {"file_path", "path"})});
    event->tool.failed = event->name == "postToolUseFailure";
  } else if (tool.starts_with(mcp_tools) && folder_is_sure) {
    set_palms_tool(*event, tool.substr(mcp_tools.size()), input);  // it names no server
  }
  return event;
}

Json write_for_cursor(const Event& /*event*/, const Answer& answer) {
  if (answer.kind == Answer::Kind::Deny)
    return {{"permission", "deny"}, {"agent_message", answer.text}, {"user_message", answer.text}};
  const bool blocks = answer.kind == Answer::Kind::BlockStop;
  return {{blocks ? "followup_message" : "additional_context", answer.text}};
}

}  // namespace

const Adapter cursor_adapter{
    .client = "cursor", .read = read_cursor, .write = write_for_cursor, .no_answer = "{}\n"};

}  // namespace palms::agents::hooks
