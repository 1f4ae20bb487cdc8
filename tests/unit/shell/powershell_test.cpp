#include "shell/powershell.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "shell/kill_command.hpp"

namespace palms::shell {
namespace {

TEST(PowerShell, NamesTheFilesThatItWrites) {
  for (const auto& [script, reading] : std::vector<std::pair<std::string, std::string>>{
           {R"(Set-Content src\a.txt 'x > y')", "tee src/a.txt\n"},
           {R"(sET-cONTENT -Value b -Enc utf8 -Force -LiteralPath:'it''s')", "tee 'it'\\''s'\n"},
           {"@'\nrm a\n'@ | Out-File -Append .\\b", "tee ./b\n"},
           {"(gc a) -replace 'x','y' | Set-Content a", "cat a\n'$()' -replace x y\ntee a\n"},
           {R"(cd sub; npm test 2>&1 *>> logs\all # > no)", "cd sub\nnpm test >logs/all\n"},
           {"Copy-Item -Dest c a, b", "cp a b c\n"},
           {R"(ren src\a b)", "mv src/a src/b\n"},
           {"if ($x) { del `\n a }", "'$x'\nrm a\nif '$()' '$()'\n"},
           {"Remove-Item a -WhatIf", ""},
           {"New-Item -ItemType Directory a", "tee\n"},
           {"'rm' > a", " >a\n"},
           {R"([IO.File]::WriteAllText("a\b", 'c'))", "'[IO.File]::WriteAllText$()' >a/b\n"}}) {
    EXPECT_EQ(posix_reading_of(script), reading) << script;
  }
}

TEST(PowerShell, NamesTheProcessesThatItKills) {
  using enum KillTarget::Kind;
  const KillTarget node{Name, R"((?i)^node(\.exe)?$)"};
  for (const auto& [script, targets] : std::vector<std::pair<std::string, std::vector<KillTarget>>>{
           {"Stop-Process 12, 34 -Force", {{Pid, "12"}, {Pid, "34"}}},
           {"kill -Name node -ErrorAction SilentlyContinue", {node}},
           {"Get-Process node -ea 0 | spps", {node}},
           {"$p = Get-Process -Id 12; Stop-Process -Id $p.Id", {{Pid, "12"}}},
           {R"(& C:\Windows\System32\taskkill.exe /F /IM node.exe)", {node}},
           {R"(Stop-Process -Id (Get-Content run\pid))", {{PidFile, "run/pid"}}},
           {"Get-NetTCPConnection -LocalPort 80 | % { kill $_.OwningProcess }", {{Port, "80"}}}}) {
    const auto kills = kills_in(posix_reading_of(script));
    EXPECT_EQ(kills.targets, targets) << script;
    EXPECT_FALSE(kills.unknown) << script;
  }
  for (const auto* script : {"Stop-Process 12 -WhatIf", "echo 'kill 12'", "<# kill 12 #>",
                             "Write-Host `; kill 12", "Get-Process node"})
    EXPECT_FALSE(runs_kill(posix_reading_of(script))) << script;
}

RC_GTEST_PROP(PowerShell, AQuotedTextIsNeverACommand, ()) {
  const auto pieces = *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
      "kill 12", ";", "\n", "\"", "''", "`", "$(", ")", "{", "|", "\\", "#", " ", ","));
  std::string text;
  for (const auto& piece : pieces) text += piece;
  RC_ASSERT(!runs_kill(posix_reading_of("echo '" + text + "'")));
  RC_ASSERT(runs_kill(posix_reading_of("kill 1\n" + text)));
}

}  // namespace
}  // namespace palms::shell
