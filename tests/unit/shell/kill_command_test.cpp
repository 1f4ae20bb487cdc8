#include "shell/kill_command.hpp"

#include <gtest/gtest.h>

#include <string>

namespace palms::shell {
namespace {

TEST(KillCommand, IsFoundWhereverAProgramStands) {
  for (const auto* script : {"kill 12",
                             "kill -9 -- -12",
                             "pkill -f 'npm run dev' || true",
                             "pkill -s 0 node",
                             "pkill -L -F server.pid",
                             "cd web && killall node",
                             "/usr/bin/kill -s TERM 12",
                             "\\kill %1",
                             "taskkill.exe /F /PID 12",
                             "Get-Process node | Stop-Process -Force",
                             "powershell -NoProfile -Command \"stop-process -Id 12\"",
                             "cmd /c taskkill /PID 12",
                             "sudo -u web A=1 timeout -s KILL 5 pkill node",
                             "lsof -ti :3000 | xargs -r -n 1 kill -9",
                             "pgrep node | xargs -0 -I{} sh -c 'kill {}'",
                             "bash -lc \"sleep 1; kill 12\"",
                             "echo \"$(kill 12 2>&1)\"",
                             "echo `kill 12`",
                             "for p in 1 2; do kill $p; done",
                             "if kill -0 12; then kill 12; fi",
                             "trap 'kill $server' EXIT",
                             "eval kill 12",
                             "find . -name '*.pid' -exec ls {} \\; -exec pkill -F {} \\;",
                             "cat <<EOF\ntext\nEOF\nkill 12"}) {
    EXPECT_TRUE(runs_kill(script)) << script;
  }
}

TEST(KillCommand, IsNoMentionProbeOrListing) {
  for (const auto* script : {"",
                             "echo kill 12",
                             "ps aux | grep kill",
                             "git commit -m 'fix; kill 12'",
                             "make # kill 12",
                             "cat <<EOF\nkill 12\nEOF",
                             "./skill 12",
                             "docker kill web",
                             "kill -0 12",
                             "kill -s 0 12",
                             "kill -n 0 12",
                             "pkill --signal 0 node",
                             "killall -0 node",
                             "kill -l",
                             "kill -l 143",
                             "command -v pkill",
                             "sudo -u kill ls",
                             "xargs grep kill",
                             "timeout -s KILL 5 make",
                             "bash -c 'echo kill' kill",
                             "find . -name kill -exec",
                             "sudo -u",
                             "timeout"}) {
    EXPECT_FALSE(runs_kill(script)) << script;
  }
}

TEST(KillCommand, FollowsWrappersToABoundedDepth) {
  std::string script = "kill 12";
  for (int i = 0; i < 8; ++i) script.insert(0, "eval ");
  EXPECT_TRUE(runs_kill(script));
  EXPECT_FALSE(runs_kill("eval " + script));
}

}  // namespace
}  // namespace palms::shell
