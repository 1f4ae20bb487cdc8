#include "shell/kill_command.hpp"

#include <gtest/gtest.h>

#include <string>
#include <tuple>
#include <vector>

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
TEST(KillCommand, NamesItsTargetsAndSignals) {
  using enum KillTarget::Kind;
  using Targets = std::vector<KillTarget>;
  for (const auto& [script, signal, targets] :
       std::vector<std::tuple<std::string, std::string, Targets>>{
           {"kill -9 -- 12 -34", "9", {{Pid, "12"}, {Group, "34"}}},
           {"pkill -HUP -u me -f 'a b$'", "SIGHUP", {{CommandLine, "a b$"}}},
           {"pkill --signal=int -ix node", "SIGINT", {{Name, "(?i)^(?:node)$"}}},
           {"cd a && kill $(cat b.pid)", "SIGTERM", {{PidFile, "b.pid", {"a"}}}},
           {"fuser -k 3000/tcp", "SIGKILL", {{Port, "3000"}}},
           {"lsof -ti tcp:80,81 | xargs kill", "SIGTERM", {{Port, "80"}, {Port, "81"}}},
           {"taskkill /F /PID 12", "TASKKILL", {{Pid, "12"}}},
           {"taskkill //PID 12", "SIGKILL", {{Pid, "12"}}},
           {"taskkill /f /fi 'PID eq 12'", "TASKKILL", {{Pid, "12"}}},
           {"taskkill /F /S other /PID 12", "TASKKILL", {}},
           {"killall a.b", "SIGTERM", {{Name, R"((?i)^a[.]b(\.exe)?$)"}}},
           {"pgrep ssh; kill 12", "SIGTERM", {{Pid, "12"}}},
           {"server & P=$!; kill $P", "SIGTERM", {}}}) {
    const auto kills = kills_in(script);
    EXPECT_EQ(kills.signals, std::vector{signal}) << script;
    EXPECT_EQ(kills.targets, targets) << script;
    EXPECT_FALSE(kills.unknown) << script;
  }
  for (const auto* script : {"kill $PID", "./find-it | xargs kill", "pkill -n ssh", "kill -9 -1"})
    EXPECT_TRUE(kills_in(script).unknown) << script;
}

}  // namespace palms::shell
