#include "guard/journal/lost_edits.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

namespace palms::guard {
namespace {

std::string fate(std::string_view base, std::string_view edited, std::string_view written) {
  const auto found = compare_with_edits(base, edited, written);
  return found.missing > 0 ? "missing" : found.replaced > 0 ? "replaced" : "kept";
}

TEST(LostEdit, IsMissingWhereTheOldTextIsBack) {
  EXPECT_EQ(fate("a\nx = 1\nb\n", "a\nx = 2\nb\n", "A\nx = 1\nB\n"), "missing");
  EXPECT_EQ(fate("foo(1)\n", "foo(2)\n", "bar(1)\n"), "missing");
  EXPECT_EQ(fate("a\nb\n", "a\nnew line\nb\n", "a\nb\nc\n"), "missing");
  EXPECT_EQ(fate("a\nold\nb\n", "a\nb\n", "a\nold # seen\nb\n"), "missing");
  EXPECT_EQ(fate("a < b\n", "a <= b\n", "a<b\nmore\n"), "missing");
  EXPECT_EQ(fate("if a:\nb\n", "if a:\n  b\n", "if a:\nb\n"), "missing");
  EXPECT_EQ(fate("a\r\nb\r\n", "A\r\nb\r\n", "a\nb\n"), "missing");
  EXPECT_EQ(fate("one\nalpha\n", "one\nbeta\n", "ONE\nALPHA\n"), "missing");
}

TEST(LostEdit, IsReplacedWhereNeitherTextIsLeft) {
  EXPECT_EQ(fate("x = 1\n", "x = 2\n", "x = 3\n"), "replaced");
  EXPECT_EQ(fate("a\n", "a\nby the agent\n", "a\nscript\n"), "replaced");
}

TEST(LostEdit, IsKeptByAToolThatReadIt) {
  EXPECT_EQ(fate("a\nx = 1\n", "a\nx = 2\n", "A\nx = 2\n"), "kept");
  EXPECT_EQ(fate("f(a)\n", "f(a, b)\n", "f(\n    a,\n    b,\n)\n"), "kept");
  EXPECT_EQ(fate("x = \"a\"\n", "x = 'b'\n", "x = \"b\";\n"), "kept");
  EXPECT_EQ(fate("use b\nuse c\n", "use b\nuse c\nuse a\n", "use a\nuse b\nuse c\n"), "kept");
  EXPECT_EQ(fate("go\n", "go\nselect a\n", "GO\nSELECT A\n"), "kept");
  EXPECT_EQ(fate("a\nb\nc\n", "a\n\n\nb\nc = 1\n", "a\nb\nc = 1\n"), "kept");
}

TEST(LostEdit, IsEveryMoveOfLinesThatAStaleCopyReplaces) {
  const std::string base = "a\nb\nc\nd\ne\n";
  for (std::string order = "abcde"; std::ranges::next_permutation(order).found;) {
    std::string moved;
    for (const char line : order) moved += {line, '\n'};
    EXPECT_TRUE(compare_with_edits(base, moved, "task\n" + base).loses_an_edit()) << order;
    EXPECT_FALSE(compare_with_edits(base, moved, moved).loses_an_edit()) << order;
  }
}

TEST(LostEdit, TellsAnUndoFromAWritersOwnChange) {
  using enum Comparison::Change;
  const auto own = [](std::string_view written) {
    return compare_with_edits("a = 1\nb\n-\nc = 1\n", "a = 2\nB\n-\nc = 1\n", written).own;
  };
  EXPECT_EQ(own("a = 1\nb\n-\nc = 1\n"), None);
  EXPECT_EQ(own("a = 1\nB\n-\nc = 1\n"), None);
  EXPECT_EQ(own("a = 1\nb\n-\nc=1;\n"), Layout);
  EXPECT_EQ(own("a = 1\nb\n-\nc = 7\n"), Words);
}

TEST(LostEdit, FitsTheVersionThatTheWriterReadBest) {
  const std::vector<std::string> edits{"a\nb\nc\nd\ne\n", "A1\nb\nc\nd\ne\n", "A1\nb\nC1\nd\ne\n"};
  const auto fit = [&](std::size_t base, std::string_view written) {
    return compare_with_edits(edits[base], edits[2], written).fit();
  };
  EXPECT_GT(fit(0, "a\nb\nc\nd\ntask\n"), fit(1, "a\nb\nc\nd\ntask\n"));
  EXPECT_GT(fit(1, "A1\nb\nc\nd\ntask\n"), fit(0, "A1\nb\nc\nd\ntask\n"));
}

}  // namespace
}  // namespace palms::guard
