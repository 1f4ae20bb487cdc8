#include "shell/script.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "task/hints.hpp"
#include "task/summary.hpp"

namespace palms::shell {
namespace {

using testing::ElementsAre;

std::vector<std::string> programs_in(std::string_view script) {
  std::vector<std::string> programs;
  for (const auto& command : simple_commands(script)) programs.push_back(command.words.at(0));
  return programs;
}

TEST(Script, FindsEachCommand) {
  EXPECT_THAT(programs_in("A=1 make && (cd x; ls) | wc & if test -f y; then rm y; fi"),
              ElementsAre("make", "cd", "ls", "wc", "test", "rm"));
  EXPECT_THAT(programs_in("echo \"$(date) `id`\""), ElementsAre("date", "id", "echo"));
}

TEST(Script, TextIsNoCommand) {
  EXPECT_THAT(programs_in("echo 'a; b' \"c | d\" e\\;f # g; h\ncat <<-'END'\nkill 1\n\tEND\nls"),
              ElementsAre("echo", "cat", "ls"));
}

TEST(Script, SeparatesRedirections) {
  const auto command = simple_commands("sort <in 'a b' 2>&1 >out 2>>\"e f\"").at(0);
  EXPECT_THAT(command.words, ElementsAre("sort", "a b"));
  EXPECT_THAT(command.redirected_to, ElementsAre("out", "e f"));
}

TEST(Script, LabelsByToolAndVerb) {
  EXPECT_EQ(task::label_of({.command = {"/usr/bin/cargo", "build", "--release"}}), "cargo build");
  EXPECT_EQ(task::label_of({.script = "cd web && npm run build"}), "npm run build");
  EXPECT_EQ(task::label_of({.script = "grep error log"}), "grep");
  EXPECT_EQ(task::label_of({.script = "a; b", .task_id = "deploy"}), "deploy");
  EXPECT_EQ(task::label_of({.script = "echo go; cmake . && ctest"}), "cmake + ctest");
  EXPECT_EQ(task::label_of({.script = "make; [ -e a ] || exit 1"}), "make + test + exit");
  EXPECT_EQ(task::label_of({.script = "a; b; a; c; d; e"}), "a + b + c + …");
  EXPECT_EQ(task::label_of({.script = "echo failed"}), "echo");
  EXPECT_EQ(task::label_of({.script = "A=1"}), "`A=1`");
  EXPECT_EQ(task::label_of({.command = {"python3.11", "-u", "tools/train.py", "x"}}),
            "python3.11 train.py");
  EXPECT_EQ(task::label_of({.script = "timeout 9 python3 -m pytest -q"}), "python3 -m pytest");
  EXPECT_EQ(task::label_of({.command = {"node", "-e", "a.b()"}}), "node -e");
}

TEST(Script, ARemoteProgramIsFoundBehindAWrapper) {
  EXPECT_EQ(task::remote_program({.script = "sudo -u ci /usr/bin/docker run x"}, {}), "docker");
  EXPECT_EQ(task::remote_program({.script = "echo ssh"}, {"sh"}), "");
}

}  // namespace
}  // namespace palms::shell
