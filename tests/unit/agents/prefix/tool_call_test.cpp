#include "agents/prefix/tool_call.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <string>
#include <vector>

#include "base/text.hpp"

namespace palms::agents {
namespace {

std::string tool_script(const std::string& evaluated) {
  return "source /h/snapshot-bash-1.sh 2>/dev/null || true && "
         "{ 'eval' 'case $0 in '\"'\"''\"'\"') ;; esac' 2>/dev/null || :; } && eval " +
         evaluated + " && pwd -P >| '/tmp/a b/cwd'";
}

TEST(ToolCall, GivesTheAgentsOwnCommand) {
  EXPECT_EQ(tool_call_command(tool_script("ls < /dev/null")), "ls");
  EXPECT_EQ(tool_call_command(tool_script(R"('echo '"'"'a b'"'"' $x' < /dev/null)")),
            "echo 'a b' $x");
  EXPECT_EQ(tool_call_command(tool_script(R"("echo \"\$x\"")")), R"(echo "$x")");
  EXPECT_EQ(tool_call_command(tool_script("'cat <<EOF\na\nEOF'")), "cat <<EOF\na\nEOF");
  EXPECT_EQ(tool_call_command("eval ls < /dev/null && pwd -P >| f"), "ls");
}

RC_GTEST_PROP(ToolCall, GivesBackAnyQuotedCommand, ()) {
  const auto pieces = *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
      "'", "\"", "\\", "\n", "\r", "#", "$(", "`", "<<E", " && eval ", " && pwd -P >| f", "é"));
  std::string command = "x";
  for (const auto& piece : pieces) command += piece;
  RC_ASSERT(tool_call_command(tool_script(shell_quote(command))).value_or("") == command);
}

TEST(ToolCall, IsNoOtherScript) {
  for (const auto* script :
       {"", "/bin/palms hook claude", "npx -y server", "eval ls", "ls && pwd -P >| f",
        "echo 'eval ls && pwd -P >| f'", "eval ls && pwd -P >| f; server"}) {
    EXPECT_FALSE(tool_call_command(script)) << script;
  }
}

TEST(ToolCall, NeverRunsInAShellOfAnotherSyntax) {
  const auto script = tool_script("ls");
  const auto usual = shell_invocation(script, true, {});
  for (const auto* shell : {"/usr/bin/fish", "/bin/sh", "/bin/zsh", "/missing/bash"})
    EXPECT_EQ(shell_invocation(script, true, {{"SHELL", shell}}), usual) << shell;
  EXPECT_EQ(shell_invocation("hook", false, {{"SHELL", "/bin/zsh"}}).front(), usual.front());
  EXPECT_EQ(usual.back(), script);
}

}  // namespace
}  // namespace palms::agents
