#include "guard/journal/loss.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

namespace palms::guard {
namespace {

using Kind = task::Conflict::Kind;

// Each step from one of `versions` to the next is an edit, and `later` is a run's write.
// Returns the version that the writer is taken to have read, or -1 when nothing is lost.
std::int64_t base_lost_by(const std::vector<std::string>& versions, const std::string& later,
                          bool names_file = false, bool hooked = true) {
  std::vector<EditedHunk> marks;
  for (std::int64_t step = 0; step + 1 < std::ssize(versions); ++step) {
    Revision revision(versions[step], versions[step + 1]);
    marks = revision.carry(marks);
    for (auto& mark : revision.marks({.hooked = hooked, .base = step}, 100)) marks.push_back(mark);
  }
  Revision write(versions.back(), later);
  const auto judgement = judge_write(write, marks, false, [&](const Edit&) {
    return Blame{hooked ? Kind::Overwritten : Kind::Suspected, {"run"}, false, names_file};
  });
  if (!judgement.loss) return -1;
  return version_read(*judgement.loss, later, [&](std::int64_t step) { return versions[step]; });
}

TEST(LostEdit, IsAHunkThatIsNearerToItsOldText) {
  EXPECT_EQ(base_lost_by({"a\nx = 1\nb\n", "a\nx = 2\nb\n"}, "A\nx = 1\nB\n"), 0);
  EXPECT_EQ(base_lost_by({"foo(1)\n", "foo(2)\n"}, "bar(1)\n"), 0);
  EXPECT_EQ(base_lost_by({"a\nb\n", "a\nnew line\nb\n"}, "a\nb\nc\n"), 0);
  EXPECT_EQ(base_lost_by({"a\nold\nb\n", "a\nb\n"}, "A\nold\nb\n"), 0);
  EXPECT_EQ(base_lost_by({"a\nold\nb\n", "a\nb\n"}, "a\nold # seen\nb\n"), 0);
  EXPECT_EQ(base_lost_by({"a < b\n", "a <= b\n"}, "a < b\nmore\n"), 0);
  EXPECT_EQ(base_lost_by({"if a:\nb\n", "if a:\n  b\n"}, "if a:\nb\n"), 0);
  EXPECT_EQ(base_lost_by({"a\r\nb\r\n", "A\r\nb\r\n"}, "a\nb\n"), 0);
  EXPECT_EQ(base_lost_by({"a\nb\nc\nd\n", "b\nc\nd\na\n"}, "a\nb\nc\nd\n"), 0);
}

TEST(LostEdit, IsAnOrderOfLinesThatIsAsBefore) {
  const std::vector<std::string> swap{"a()\nb()\nc()\n", "b()\na()\nc()\n"};
  EXPECT_EQ(base_lost_by(swap, "a()\nb()\nc()\n"), 0);
  EXPECT_EQ(base_lost_by(swap, "top\n\ta( )\n\tb( )\n\tC( )\n"), 0);
  EXPECT_EQ(base_lost_by({"x\n-\nx\ny\n", "x\n-\ny\nx\n"}, "x\n-\nx\ny\nx\n-\n"), 0);
  EXPECT_FALSE(has_edit(swap[0], swap[0], swap[1]));
  EXPECT_EQ(base_lost_by(swap, "top\n\tb( )\n\ta( )\n\tC( )\n"), -1);
  EXPECT_EQ(base_lost_by({swap[0], swap[1], swap[0]}, "a()\nb()\nc()\nd()\n"), -1);
}

TEST(LostEdit, IsEveryMoveOfLinesThatAStaleCopyReplaces) {
  const std::vector<std::string> lines{"a\n", "b\n", "}\n", "c\n", "}\n", "d\n"};
  const auto text = [](const auto& some) { return fmt::format("{}", fmt::join(some, "")); };
  auto moved = lines;
  std::ranges::sort(moved);
  do {
    if (moved == lines) continue;
    EXPECT_EQ(base_lost_by({text(lines), text(moved)}, text(lines) + "task\n"), 0) << text(moved);
    EXPECT_EQ(base_lost_by({text(lines), text(moved)}, text(moved) + "task\n"), -1) << text(moved);
  } while (std::ranges::next_permutation(moved).found);
}

TEST(LostEdit, IsADeletionThatIsUndoneAmongBlankLines) {
  const std::string whole = "a\n\nx\n\ny\n\nb\n";
  for (const auto* edited : {"a\n\n\nb\n", "a\n\n\n\nb\n", "a\n\nx\n\n\nb\n", "a\n\nb\n"}) {
    EXPECT_EQ(base_lost_by({whole, edited}, whole + "c\n"), 0) << edited;
    EXPECT_EQ(base_lost_by({whole, edited}, std::string(edited) + "c\n"), -1) << edited;
  }
  EXPECT_EQ(base_lost_by({"go(x)\n\nfn x\n a\n b\n\nfn y\n", "go(x)\n a\n b\n\nfn y\n"},
                         "go(x)\n\nfn x\n\ta\n\tb\n\nfn y\n"),
            0);
}

TEST(LostEdit, IsADeletedLineThatIsBackInAnotherPlace) {
  const std::vector<std::string> edit{"import pdb\nimport sys\nimport os\nimport io\n",
                                      "import sys\nimport os\nimport io\n"};
  EXPECT_EQ(base_lost_by(edit, "import io\nimport os\nimport pdb\nimport sys\n"), 0);
  EXPECT_EQ(base_lost_by(edit, "import io\nimport os\nimport sys\n"), -1);
  EXPECT_EQ(base_lost_by(edit, edit[1] + "# import the pdb module\n"), -1);
}

TEST(LostEdit, IsNeverTheWorkOfAFormatterThatReadIt) {
  const std::vector<std::string> edit{"f(a,\nb)\ng(a,\nb)\nh()\n", "f(a,\nb)\nh()\n"};
  EXPECT_EQ(base_lost_by(edit, "f(\na,\nb,\n)\nh(\n)\n", true), -1);
  EXPECT_EQ(base_lost_by(edit, "f(\na,\nb,\n)\ng(\na,\nb,\n)\nh(\n)\n", true), 0);
}

TEST(LostEdit, IsNotALineThatAPersonCommentsOutAndThenDeletes) {
  const std::vector<std::string> edit{"a\nold()\nb\n", "a\n# old() is not used\nb\n"};
  EXPECT_EQ(base_lost_by(edit, "a\nb\n", false, false), -1);
  EXPECT_EQ(base_lost_by(edit, edit[0], false, false), 0);
  EXPECT_EQ(base_lost_by(edit, "a\nb\n"), 0);
  EXPECT_EQ(base_lost_by({edit[0], "a\nif ready:\n  go()\nb\n"}, "a\nb\n", false, false), 0);
}

TEST(LostEdit, IsALineThatIsBackOnTheOtherSideOfABlankOne) {
  const std::string inside = "for r in rows:\n  add(r)\n  commit()\n\nclose()\n";
  for (const std::string outside : {"for r in rows:\n  add(r)\n\ncommit()\nclose()\n",
                                    "for r in rows:\n  add(r)\n\ncommit();\nclose()\n"}) {
    EXPECT_EQ(base_lost_by({inside, outside}, inside), 0);
    EXPECT_EQ(base_lost_by({outside, inside}, outside), 0);
  }
}

TEST(LostEdit, IsMergedFromTheVersionThatTheWriterRead) {
  const std::vector<std::string> edits{"a\nb\nc\nd\ne\nf\ng\n", "a\ncheck()\nb\nc\nd\ne\nf\ng\n",
                                       "a\ncheck()\nb\nc\ndee\ne\nf\ng\n"};
  EXPECT_EQ(base_lost_by(edits, "a\nb\nc\nd\ne\nf\ncheck()\ng\n"), 0);
  EXPECT_EQ(base_lost_by(edits, "a\ncheck()\nb\nc\nd\ne\nf\ncheck()\ng\n"), 1);
  const std::string first = "open()\nwork()\nlog()\nclose()\nx\ny\n";
  EXPECT_EQ(base_lost_by(
                {first, "open()\nlog()\nclose()\nx\ny\n", "close()\nlog()\nopen()\nx\ny\n"}, first),
            0);
}

TEST(LostEdit, IsNotAHunkThatMovedOn) {
  EXPECT_EQ(base_lost_by({"a\nx = 1\n", "a\nx = 2\n"}, "A\nx = 2\n"), -1);
  EXPECT_EQ(base_lost_by({"x = 1\n", "x = 2\n"}, "x = 3\n"), -1);
  EXPECT_EQ(base_lost_by({"f(a)\n", "f(a, b)\n"}, "f(\n    a,\n    b,\n)\n"), -1);
  EXPECT_EQ(base_lost_by({"x = \"a\"\n", "x = 'b'\n"}, "x = \"b\"\n"), -1);
  EXPECT_EQ(base_lost_by({"a\n", "a\nrecieve\n"}, "a\nreceive it\nrecieve\n"), -1);
  EXPECT_EQ(base_lost_by({"use b\nuse c\n", "use b\nuse c\nuse a\n"}, "use a\nuse b\nuse c\n"), -1);
}

TEST(LostEdit, IsJudgedWithoutCaseUnlessTheEditChangedOnlyThat) {
  EXPECT_EQ(base_lost_by({"one\nalpha\n", "one\nbeta\n"}, "ONE\nALPHA\n"), 0);
  EXPECT_EQ(base_lost_by({"go\n", "go\nselect a\n"}, "GO\nSELECT A\n"), -1);
  EXPECT_EQ(base_lost_by({"a\nmax\n", "a\nMAX\n"}, "b\nmax\n"), 0);
}

TEST(LostEdit, IsAlsoOneWithNoWordLeftByARunThatNamesTheFile) {
  EXPECT_EQ(base_lost_by({"x = 1\n", "x = 2\n"}, "x = 3\n", true), 0);
  EXPECT_EQ(base_lost_by({"original\n", "agent\n"}, "script\n", true), 0);
  EXPECT_EQ(base_lost_by({"f(a)\n", "f(a, b)\n"}, "g(\n    a,\n    b,\n)\n", true), -1);
  EXPECT_EQ(base_lost_by({"b\nc\n", "b\nc\na\n"}, "a\nb\nc\n", true), -1);
}

TEST(LostEdit, IsJudgedAgainstTheNewestTextOfItsHunk) {
  const std::vector<std::string> twice{"x = 1\n", "x = 2\n", "x = 3\n"};
  EXPECT_EQ(base_lost_by(twice, "x = 1\n"), 0);
  EXPECT_EQ(base_lost_by(twice, "x = 2\n"), 1);
  EXPECT_EQ(base_lost_by(twice, "x = 3\nmore\n"), -1);
  EXPECT_EQ(base_lost_by({"x = 1\n", "x = 2\n", "x = 1\n"}, "x = 1\nmore\n"), -1);
}

TEST(LostEdit, IsBackOnlyWhenAllOfItIs) {
  EXPECT_TRUE(has_edit("A\n-\nB\ntask\n", "a\n-\nb\n", "A\n-\nB\n"));
  EXPECT_FALSE(has_edit("A\n-\nb\ntask\n", "a\n-\nb\n", "A\n-\nB\n"));
  EXPECT_FALSE(has_edit("a\none long line\n", "a\n", "a\nshort\none long line\n"));
  EXPECT_FALSE(has_edit("x = 3\n", "x = 1\n", "x = 2\n"));
}

WallTime second(int count) {
  return WallTime(std::chrono::seconds(count));
}

RunSpan run_during(const std::string& name, int from, int to, bool server = false) {
  return {.run_id = name, .at_work = Period{second(from), second(to)}, .until_stopped = server};
}

// For an edit at second 10 and a write at second 20.
std::string verdict(bool hooked, const std::vector<RunSpan>& runs,
                    const std::vector<Period>& calls = {}) {
  const auto blame = blame_for({second(10), hooked}, {second(20), second(20)}, runs, calls);
  if (!blame) return "none";
  std::string text(name_of(blame->kind));
  for (const auto& run_id : blame->run_ids) text += " " + run_id;
  return text;
}

TEST(Blame, FallsOnRunsThatBeganBeforeTheEditAndWereLiveAtTheWrite) {
  EXPECT_EQ(verdict(true, {run_during("a", 5, 25), run_during("b", 5, 15), run_during("c", 0, 20)}),
            "overwritten a c");
  EXPECT_EQ(verdict(true, {run_during("late", 15, 25)}), "none");
  auto off = run_during("off", 5, 25);
  off.mode = task::GuardMode::Off;
  EXPECT_EQ(verdict(true, {off}), "none");
}

TEST(Blame, IsSureOnlyOfAHookedEditThatNoLaterCommandCouldHaveUndone) {
  const auto run = run_during("a", 5, 25);
  EXPECT_EQ(verdict(false, {run}), "suspected a");
  EXPECT_EQ(verdict(true, {run}, {{second(15), second(21)}}), "suspected a");
  EXPECT_EQ(verdict(true, {run, run_during("late", 15, 25)}), "suspected a");
  EXPECT_EQ(verdict(true, {run}, {{second(5)}, {second(12), second(14)}, {second(21)}}),
            "overwritten a");
}

TEST(Blame, FallsOnAServerOnlyWhenItIsSureAndThereIsNoOther) {
  const auto server = run_during("server", 0, 99, true);
  EXPECT_EQ(verdict(true, {server}), "overwritten server");
  EXPECT_EQ(verdict(false, {server}), "none");
  EXPECT_EQ(verdict(true, {server, run_during("a", 5, 25)}), "overwritten a");
}

TEST(Blame, KnowsCommandsThatWriteNothing) {
  for (const auto* script : {"sleep 2; cat a.py | grep x", "git diff >/dev/null", "palms wait a"})
    EXPECT_FALSE(may_write_files(shell::simple_commands(script))) << script;
  for (const auto* script : {"cat b > a.py", "git checkout a.py", "echo $(make)", "./ls"})
    EXPECT_TRUE(may_write_files(shell::simple_commands(script))) << script;
}

}  // namespace
}  // namespace palms::guard
