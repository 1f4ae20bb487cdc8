#include "agents/hooks/adapter.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "agents/hooks/wake.hpp"
#include "agents/hooks/wiring.hpp"
#include "base/json.hpp"

namespace palms::agents::hooks {
namespace {

using Texts = std::vector<std::string>;

Event before(std::string_view client, const std::string& tool, const Json& input) {
  const auto* name = client == "gemini" ? "BeforeTool" : "PreToolUse";
  const Json payload{{"session_id", "s"},
                     {"cwd", "/project"},
                     {"hook_event_name", client == "opencode" ? "tool.execute.before" : name},
                     {"tool_name", tool},
                     {"tool_input", input}};
  return adapter_for(client)->read(payload).value_or(Event());
}

std::string refusal_for(std::string_view client) {
  const auto event = before(client, "any", {});
  return dump_json(adapter_for(client)->write(event, {Answer::Kind::Deny, "why"}));
}

TEST(HookAdapter, GivesTheAbsolutePathOfAnEdit) {
  EXPECT_EQ(before("claude", "Edit", {{"file_path", "/a/b"}}).tool.paths, Texts{"/a/b"});
  EXPECT_EQ(before("claude", "NotebookEdit", {{"notebook_path", "/n"}}).tool.paths, Texts{"/n"});
  EXPECT_EQ(before("gemini", "replace", {{"file_path", "b"}}).tool.paths, Texts{"/project/b"});
  EXPECT_EQ(before("opencode", "write", {{"filePath", "b"}}).tool.paths, Texts{"/project/b"});
  EXPECT_EQ(before("claude", "Read", {{"file_path", "/a/b"}}).tool.kind, Tool::Kind::Other);
}

TEST(HookAdapter, FindsEveryFileOfAPatchAndNoneInItsContent) {
  const std::string patch =
      "*** Begin Patch\r\n*** Add File: new file\r\n+*** Delete File: content\r\n"
      "*** Update File: old\n*** Move to: /moved\n@@\n *** Add File: context\n"
      "*** Delete File: gone\n*** End Patch";
  const Texts paths{"/moved", "/project/gone", "/project/new file", "/project/old"};
  EXPECT_EQ(before("codex", "apply_patch", {{"command", patch}}).tool.paths, paths);
  EXPECT_EQ(before("opencode", "apply_patch", {{"patchText", patch}}).tool.paths, paths);
}

TEST(HookAdapter, AShellCallIsInTheFolderThatItNames) {
  EXPECT_EQ(before("gemini", "run_shell_command", {{"dir_path", "sub"}}).folder, "/project/sub");
  EXPECT_EQ(before("opencode", "bash", {{"workdir", "/other"}}).folder, "/other");
  EXPECT_EQ(before("opencode", "bash", {{"command", "ls"}}).folder, "/project");
}

TEST(HookAdapter, RefusesInEachClientsWords) {
  const std::string claude =
      R"({"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny",)"
      R"("permissionDecisionReason":"why"}})";
  EXPECT_EQ(refusal_for("claude"), claude);
  EXPECT_EQ(refusal_for("codex"), claude);
  EXPECT_EQ(refusal_for("gemini"), R"({"decision":"deny","reason":"why"})");
  EXPECT_EQ(refusal_for("opencode"), R"({"deny":"why"})");
}

TEST(HookWiring, EveryInstalledEventIsUnderstood) {
  for (const auto* client : {"claude", "codex", "gemini"}) {
    ASSERT_FALSE(entries_for(client).empty());
    for (const auto& entry : entries_for(client)) {
      EXPECT_TRUE(
          adapter_for(client)->read({{"session_id", "s"}, {"hook_event_name", entry.event}}))
          << client << " " << entry.event;
    }
  }
}

TEST(HookWiring, ThePluginHasTheProgramAsAStringLiteral) {
  const auto plugin = opencode_plugin("C:\\a \"b\"\n`${c}`", "");
  EXPECT_NE(plugin.find(R"(const program = "C:\\a \"b\"\n`${c}`";)"), std::string::npos);
}

TEST(HookWaking, ClaudeRunsTheHookInTheForegroundWhenItAnswersOnePrompt) {
  const auto payload = Json::object();
  EXPECT_FALSE(runs_rewake_in_background(payload, Texts{"/bin/claude", "-p", "go"}));
  EXPECT_FALSE(runs_rewake_in_background(payload, Texts{"claude", "-p", "--input-format"}));
  EXPECT_TRUE(
      runs_rewake_in_background(payload, Texts{"claude", "-p", "--input-format", "stream-json"}));
}

}  // namespace
}  // namespace palms::agents::hooks
