#include "agents/hooks/wiring.hpp"

#include "base/json.hpp"

namespace palms::agents::hooks {
namespace {

using std::chrono::seconds;

// Only a backstop: a hook gives up by itself much sooner.
constexpr seconds usual_timeout{10};
// Clients allow little time while they exit.
constexpr seconds closing_timeout{3};
// JavaScript's timers overflow at 24 days.
constexpr seconds wake_timeout = std::chrono::days(7);

constexpr std::string_view plugin_source =
#include "opencode_plugin.js.inc"
    ;

std::vector<Entry> claude_entries() {
  const std::vector<std::string> hook{"hook", "claude"};
  return {
      {"SessionStart", "", hook, usual_timeout},
      {"UserPromptSubmit", "", hook, usual_timeout},
      {"PreToolUse", "^(Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|mcp__palms__.*)$", hook,
       usual_timeout},
      {"PostToolUse", "", hook, usual_timeout},
      {"PostToolUseFailure", "", hook, usual_timeout},
      {"SubagentStop", "", hook, usual_timeout},
      {"Stop", "", hook, usual_timeout},
      {"Stop", "", {"hook", "claude", std::string(wake_flag)}, wake_timeout, true},
      {"SessionEnd", "", hook, closing_timeout},
  };
}

std::vector<Entry> codex_entries() {
  const std::vector<std::string> hook{"hook", "codex"};
  return {
      {"SessionStart", "", hook, usual_timeout},
      {"UserPromptSubmit", "", hook, usual_timeout},
      {"PreToolUse", "^(Bash|apply_patch|mcp__palms__.*)$", hook, usual_timeout},
      {"PostToolUse", "", hook, usual_timeout},
      {"SubagentStop", "", hook, usual_timeout},
      {"Stop", "", hook, usual_timeout},
      {"SessionEnd", "", hook, closing_timeout},
  };
}

std::vector<Entry> gemini_entries() {
  const std::vector<std::string> hook{"hook", "gemini"};
  return {
      {"SessionStart", "", hook, usual_timeout},
      {"BeforeAgent", "", hook, usual_timeout},
      {"BeforeTool", "^(run_shell_command|write_file|replace|mcp_palms_.*)$", hook, usual_timeout},
      {"AfterTool", "", hook, usual_timeout},
      {"AfterAgent", "", hook, usual_timeout},
  };
}

std::vector<Entry> entries_without_matchers(const std::string& client,
                                            std::initializer_list<const char*> events) {
  std::vector<Entry> entries;
  for (const auto* event : events) entries.push_back({event, "", {"hook", client}, usual_timeout});
  return entries;
}

}  // namespace

std::vector<Entry> entries_for(std::string_view client) {
  if (client == "claude") return claude_entries();
  if (client == "codex") return codex_entries();
  if (client == "gemini") return gemini_entries();
  if (client == "cursor") {
    return entries_without_matchers(
        "cursor", {"sessionStart", "preToolUse", "postToolUse", "postToolUseFailure", "stop"});
  }
  if (client == "vscode")
    return entries_without_matchers("vscode",
                                    {"SessionStart", "PreToolUse", "PostToolUse", "Stop"});
  return {};
}

std::string opencode_plugin(std::string_view program, std::string_view prefix) {
  std::string text(plugin_source);
  const auto fill = [&](std::string_view placeholder, std::string_view value) {
    text.replace(text.find(placeholder), placeholder.size(), dump_json(Json(value)));
  };
  // The later one first, since a path could hold a placeholder.
  fill(R"("@PREFIX@")", prefix);
  fill(R"("@PROGRAM@")", program);
  return text;
}

}  // namespace palms::agents::hooks
