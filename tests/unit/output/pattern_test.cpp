#include "output/pattern.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstdint>
#include <vector>

#include "output/decoder.hpp"
#include "output/digest.hpp"
#include "output/streams.hpp"

namespace palms::output {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<std::uint64_t> matching_lines(const std::string& source, std::string_view bytes) {
  std::vector<std::uint64_t> found;
  Digest digest({});
  digest.watch(Pattern::compile(source).value(), [&](std::uint64_t number, std::string_view) {
    found.push_back(number);
    return true;
  });
  digest.feed(bytes);
  digest.finish();
  return found;
}

TEST(Pattern, AnErrorQuotesOnlyTheUsersText) {
  EXPECT_EQ(Pattern::compile("(a").error().message, "missing ): (a");
  EXPECT_FALSE(Pattern::compile("*a"));
  EXPECT_THAT(Pattern::compile("(\\pL{1000}){1}\\pL{1000}").error().message,
              HasSubstr("too large"));
}

TEST(Pattern, SeesDecodedLinesOneAtATime) {
  EXPECT_THAT(matching_lines("^ok$", "no ok\n\x1B[32mok\x1B[0m\r\n..\rok"), ElementsAre(2, 3));
  EXPECT_THAT(matching_lines("a\\sb|a[^x]b|(?s)a.b", "a\nb\n"), IsEmpty());
  EXPECT_THAT(matching_lines("^$", "a\n\nb\n"), ElementsAre(2));
}

TEST(Pattern, IsFoundAnywhereInAVeryLongLine) {
  for (std::size_t before = max_line_bytes - 7; before <= max_line_bytes + 1; ++before) {
    const auto line = std::string(before, '.') + "needle" + std::string(3 * max_line_bytes, '.');
    EXPECT_THAT(matching_lines("needle", "a\n" + line + "\nb\n"), ElementsAre(2));
  }
}

TEST(Pattern, AnchorsHoldOnlyAtTheTrueEndsOfAVeryLongLine) {
  const auto line = "a" + std::string(4 * max_line_bytes, 'x') + "z\n";
  EXPECT_THAT(matching_lines("^x|x$|\\bx|x\\b|…", line), IsEmpty());
  EXPECT_THAT(matching_lines("^ax", line), ElementsAre(1));
  EXPECT_THAT(matching_lines("xz$", line), ElementsAre(1));
}

TEST(Pattern, AWatchEndsWhenItSaysSo) {
  Digest digest({});
  int once = 0;
  int always = 0;
  digest.watch(Pattern::compile("a").value(), [&](auto, auto) { return ++once == 0; });
  digest.watch(Pattern::compile("a").value(), [&](auto, auto) { return ++always > 0; });
  digest.feed("a\na\n");
  digest.feed("a\n");
  EXPECT_EQ(once, 1);
  EXPECT_EQ(always, 3);
}

RC_GTEST_PROP(Pattern, SearchingABlockFindsWhatSearchingEachLineFinds, ()) {
  const auto source = *rc::gen::element<std::string>(
      "", "^", "$", "^$", "\\Atests", "ok\\z", "(?-m)^ok", "(?i)TESTS ok", "(?i)é", "tests.*FAIL",
      "ok|FAIL", "\\d+ tests?", "\\s$", "[^a]ok", "\\bok\\b", "(tests)?x*", "ok\\n", "FAIL( ok)+");
  const auto word =
      rc::gen::element<std::string>("tests", "Tests", "teſts", " ", " ", "ok", "FAIL", "3", "É");
  const auto pattern = Pattern::compile(source).value();
  std::string text;
  std::vector<std::uint64_t> expected;
  for (std::uint64_t number = 1, last = *rc::gen::inRange(1U, 12U); number <= last; ++number) {
    std::string line;
    for (const auto& one : *rc::gen::resize(5, rc::gen::container<std::vector<std::string>>(word)))
      line += one;
    if (pattern.matches(line)) expected.push_back(number);
    text += line + '\n';
  }
  RC_ASSERT(matching_lines(source, text) == expected);
}

TEST(Pattern, OneThatWouldExpandFarPastTheLimitIsRefusedUnparsed) {
  // The parser would have complained of the bracket.
  for (const auto* part : {"\\pL", ".{0,1000}"}) {
    EXPECT_EQ(Pattern::compile(testing::times(4000, part) + "(").error().message,
              "the pattern is too large");
  }
  EXPECT_TRUE(Pattern::compile("\\pL{1,20} \\\\p [0-9]{1000}"));
}

}  // namespace
}  // namespace palms::output
