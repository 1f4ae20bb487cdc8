#include "output/digest.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "base/text.hpp"
#include "output/streams.hpp"

namespace palms::output {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using testing::numbers;
using testing::times;

std::string condensed(std::string_view bytes, bool failed, Budget budget = {}) {
  Digest digest(budget);
  digest.feed(bytes);
  digest.finish();
  return digest.condense(failed);
}

// A line that looks like no other, whatever is done with its digits.
std::string unique_words(int number) {
  std::string words = std::to_string(number);
  for (char& digit : words) digit = static_cast<char>(digit - '0' + 'a');
  return words;
}

TEST(Condenser, ShowsAShortOutputWhole) {
  for (const bool failed : {false, true}) {
    EXPECT_EQ(condensed("a\n\n  b\n\n", failed), "1: a\n2: \n3:   b");
    EXPECT_EQ(condensed("", failed), "");
    EXPECT_EQ(condensed(std::string(3000, 'x'), failed), "1: " + std::string(3000, 'x'));
  }
  EXPECT_THAT(condensed(numbers(1, 300), true), Not(HasSubstr("…")));
}

TEST(Condenser, AfterASuccessShowsOnlyTheClosingLines) {
  const auto bytes = "error: harmless\n" + numbers(2, 100);
  EXPECT_EQ(condensed(bytes, false, {.closing_lines = 2}), "…\n99: 99\n100: 100");
  EXPECT_EQ(condensed(bytes, false, {.closing_lines = 0}), "");
  EXPECT_EQ(condensed(bytes, false, {.max_bytes = 20}), "…\n99: 99\n100: 100");
}

TEST(Condenser, AfterAFailureHonoursTheNumberOfClosingLines) {
  const auto bytes = "error: boom\n" + numbers(2, 1000);
  EXPECT_THAT(condensed(bytes, true, {.closing_lines = 2}), EndsWith("…\n999: 999\n1000: 1000"));
  EXPECT_THAT(condensed(bytes, true, {.closing_lines = 200}), HasSubstr("\n801: 801\n"));
  EXPECT_THAT(condensed(bytes, true, {.closing_lines = 0}), HasSubstr("1: error: boom"));
  EXPECT_THAT(condensed(bytes, true, {.closing_lines = 0}), Not(HasSubstr("1000")));
}

TEST(Condenser, FindsACauseFarFromTheEndWithItsContext) {
  for (const std::string cause :
       {"src/a.c:3:1: error: boom", "ImportError: no foo", "cp: a: No such file or directory",
        "bash: foo: command not found", "Segmentation fault", "--- FAIL: TestAdd (0.00s)",
        "not ok 3 - adds", "a.o: undefined reference to `f'",
        "thread 'main' panicked at a.rs:1:1:", "open a: permission denied",
        "bind: address already in use", "double free or corruption (out)",
        "npm ERR! code ELIFECYCLE", "make: *** No rule to make target 'a'."}) {
    const auto output =
        condensed(numbers(1, 90000) + cause + "\n    detail\n" + numbers(1, 90000), true);
    EXPECT_THAT(output, HasSubstr("90000: 90000\n90001: " + cause + "\n90002:     detail\n"));
    EXPECT_THAT(output, EndsWith("180002: 90000"));
  }
}

TEST(Condenser, OneErrorOutlastsAFloodOfNoise) {
  std::string noise;
  for (int i = 0; i < 8000; ++i) {
    noise += "a.c:1:1: warning: unused " + unique_words(i) + "\nERROR retry " + std::to_string(i) +
             "\ncc -Werror error.c\ntest_error ... ok\n";
  }
  EXPECT_THAT(condensed(noise + "ValueError: the cause\n" + noise, true),
              HasSubstr("32001: ValueError: the cause"));
}

TEST(Condenser, ShowsTheFirstAndTheLastOfManyErrors) {
  std::string errors;
  for (int i = 1; i <= 20000; ++i) errors += "a.c:1:1: error: no " + unique_words(i) + '\n';
  const auto output = condensed(errors, true);
  EXPECT_TRUE(output.starts_with("1: a.c:1:1: error: no b\n")) << output;
  EXPECT_THAT(output, EndsWith("20000: a.c:1:1: error: no caaaa"));
}

// `count` lines of some 70 bytes that start with `start` and all differ.
std::string distinct(int count, const std::string& start) {
  std::string lines;
  for (int i = 0; i < count; ++i) lines += start + unique_words(i) + times(10, " words") + '\n';
  return lines;
}

TEST(Condenser, ShowsTheFirstFailureWholeBeforeManyOthers) {
  const auto diff = "@@ -1 +1 @@\n" + distinct(15, "+");
  for (const auto& block : {"Error: boom\n" + distinct(15, "  at "), "Error: boom\n" + diff}) {
    const auto output = condensed(block + distinct(200, "Error: no "), true);
    for (int number = 1; number <= 16; ++number) {
      EXPECT_THAT('\n' + output, HasSubstr('\n' + std::to_string(number) + ": "));
    }
  }
}

TEST(Condenser, LeavesNoHoleForAShortLineThatItShowsElsewhere) {
  const auto failure = [](const std::string& name) {
    return "FAILED " + name + "\nbut was:\n  the value of " + name + '\n';
  };
  const auto output = condensed(failure("a") + failure("b") + distinct(200, "Failed to do "), true);
  EXPECT_THAT(output, HasSubstr("\n2: but was:\n"));
  EXPECT_THAT(output, HasSubstr("\n5: but was:\n"));
}

TEST(Condenser, ProgressAfterAnErrorLeavesRoomForTheClosingLines) {
  const auto output = condensed("error: boom\n" + distinct(999, "   Compiling "), true);
  EXPECT_THAT(output, HasSubstr("1: error: boom\n"));
  EXPECT_THAT(output, HasSubstr("\n981: "));
}

TEST(Condenser, PrefersTheCommandThatFailedToOneThatAScriptWentOnFrom) {
  const auto bytes = "$ fetch\nerror: no mirror\n" + numbers(3, 99) + "$ build\nCannot link a\n" +
                     numbers(102, 199);
  EXPECT_THAT(condensed(bytes, true, {.max_bytes = 30, .closing_lines = 0}),
              HasSubstr("101: Cannot link a"));
}

TEST(Condenser, ASmallBudgetGoesToTheCauseAndTheLastLine) {
  const auto cause = "a.c:1:1: error: " + times(30, "long ");
  const auto bytes = numbers(1, 99) + cause + "\n  ^~~~\n" + numbers(102, 999);
  EXPECT_EQ(condensed(bytes, true, {.max_bytes = 190}), "…\n100: " + cause + "\n…\n999: 999");
}

TEST(Condenser, KeepsTheErrorInsideALongLine) {
  const auto line = times(3000, "word ") + "error: the cause " + times(3000, "word ") + '\n';
  EXPECT_THAT(condensed(line + numbers(1, 90000), true), HasSubstr("error: the cause"));
}

TEST(Digest, ShowsAnOpenLine) {
  Digest digest({});
  digest.feed("one\n\n");
  EXPECT_EQ(digest.latest_line(), "one");
  digest.feed("\x1B[1mName? ");
  EXPECT_EQ(digest.lines(), 2);
  EXPECT_EQ(digest.open_line(), "Name? ");
  EXPECT_EQ(digest.latest_line(), "Name? ");
  EXPECT_EQ(digest.condense(false), "1: one\n2: \n3: Name? ");
}

RC_GTEST_PROP(Digest, AnyBytesInAnyChunksGiveTheSameValidTextWithinTheBudget, ()) {
  const auto bytes = *testing::any_output();
  const Budget budget{*rc::gen::element<std::size_t>(0, 5, 30, 200, 4096),
                      *rc::gen::element<std::size_t>(0, 3, 20)};
  Digest whole(budget);
  whole.feed(bytes);
  whole.finish();
  Digest chunked(budget);
  for (const auto chunk : testing::cut(bytes, *testing::any_cuts())) chunked.feed(chunk);
  chunked.finish();
  RC_ASSERT(chunked.lines() == whole.lines());
  const bool failed = *rc::gen::arbitrary<bool>();
  const auto output = whole.condense(failed);
  RC_ASSERT(chunked.condense(failed) == output);
  RC_ASSERT(chunked.counts(failed) == whole.counts(failed));
  RC_ASSERT(output.size() <= budget.max_bytes);
  RC_ASSERT(valid_utf8(output) == output);
  RC_ASSERT(std::ranges::none_of(output, [](unsigned char byte) {
    return (byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F;
  }));
}

TEST(Condenser, FindsASourcePositionInAnyLanguage) {
  std::string warnings;
  for (int i = 0; i < 500; ++i)
    warnings += "b.c:1:1: Warnung: " + unique_words(i) + " wird nicht verwendet [-Wunused]\n";
  for (const std::string cause :
       {"src/a.c:3:1: Fehler: »x« nicht deklariert", "a.c:3:1: 错误：未声明",
        "a.c:3:1: erreur fatale: a.h", "a.cs(3,1): Fehler CS1002: ; fehlt"}) {
    const auto around = numbers(1, 50000) + warnings;
    EXPECT_THAT(condensed(fmt::format("{0}{1}\n{0}", around, cause), true), HasSubstr(cause));
  }
  EXPECT_THAT(condensed(numbers(1, 50000) + "a.py:3:80: zu lang\n" + numbers(1, 50000), true),
              HasSubstr("zu lang"));
}

TEST(Condenser, AnErrorThatEndsLikeAPassIsShown) {
  EXPECT_THAT(
      condensed(times(5, "test a ... ok\n") + "Error: wanted OK\nExpected: OK\nend\n", true),
      HasSubstr("6: Error: wanted OK\n7: Expected: OK"));
}

}  // namespace
}  // namespace palms::output
