#include "textdiff/merge.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>
#include <string>

#include "textdiff/diff.hpp"

namespace palms::textdiff {
namespace {

std::string patched(std::string_view from, std::string_view to) {
  const auto old_lines = lines_of(from);
  const auto new_lines = lines_of(to);
  std::string text;
  std::size_t done = 0;
  for (const auto& hunk : diff_lines(old_lines, new_lines)) {
    text.append(lines_in(old_lines, {done, hunk.from.begin})).append(lines_in(new_lines, hunk.to));
    done = hunk.from.end;
  }
  return text.append(lines_in(old_lines, {done, old_lines.size()}));
}

std::string merged_or_why(std::string_view base, std::string_view ours, std::string_view theirs) {
  const auto merged = merge_texts(base, ours, theirs);
  return merged ? *merged : merged.error().message;
}

TEST(Diff, ItsHunksTurnOneTextIntoTheOther) {
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  const auto text = [&](unsigned most_lines, unsigned kinds) {
    std::string lines;
    for (auto left = random() % most_lines; left > 0; --left)
      lines += fmt::format("{}\n", random() % kinds);
    return random() % 4 == 0 ? lines + "end" : lines;
  };
  for (int round = 0; round < 2000; ++round) {
    const bool large = round % 1000 == 0;
    const auto from = large ? text(3000, 2000) : text(12, 3);
    const auto to = large ? text(3000, 2000) : text(12, 3);
    ASSERT_EQ(patched(from, to), to) << round;
  }
}

TEST(Diff, PrintsAsDiffDoes) {
  EXPECT_EQ(unified_diff("a\nb\nc", "a\nB\nc"),
            "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n\\ No newline at end of file\n");
  EXPECT_EQ(unified_diff("", "a\n"), "@@ -0,0 +1,1 @@\n+a\n");
}

TEST(Merge, FitsChangesOnAdjacentLines) {
  EXPECT_EQ(merged_or_why("a\nb\nc\n", "A\nb\nc\n", "a\nB\nc\n"), "A\nB\nc\n");
  EXPECT_EQ(merged_or_why("a\nb\nc\n", "a\nnew\nb\nc\n", "a\nB\nc\n"), "a\nnew\nB\nc\n");
  EXPECT_EQ(merged_or_why("a\nb\nc\n", "a\nc\n", "a\nb\nC\n"), "a\nC\n");
  EXPECT_EQ(merged_or_why("a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n"), "A\nb\nC\n");
  EXPECT_EQ(merged_or_why("a\nb\nc\n", "A\nB\nc\n", "a\nB\nC\n"), "A\nB\nC\n");
}

TEST(Merge, KeepsLineEnds) {
  EXPECT_EQ(merged_or_why("a\r\nb\r\nc", "A\r\nb\r\nc", "a\r\nb\r\nC"), "A\r\nb\r\nC");
  EXPECT_EQ(merged_or_why("a\r\nb\r\n", "A\r\nb\r\n", "a\nB\n"), "A\nB\n");
  EXPECT_EQ(merged_or_why("a\nb\n", "a\nb", "a\nb\nc\n"), "a\nb\nc\n");
}

TEST(Merge, RefusesWhatCollides) {
  EXPECT_EQ(merged_or_why("a\nb\n", "a\nB\n", "0\na\nbb\n"), "both changed line 3");
  EXPECT_EQ(merged_or_why("a\n", "a\nb\n", "a\nc\n"), "both changed line 2");
  EXPECT_EQ(merged_or_why("a\nb\n", "a\n", "a\nB\n"), "both changed line 2");
  EXPECT_FALSE(merge_texts({"\0\na\nb\n", 6}, {"\0\nA\nb\n", 6}, {"\0\na\nB\n", 6}));
  EXPECT_EQ(merge_texts("a\n-\nb\n", "1\n-\nb\n", "2\n-\nB\n", OnCollision::TakeOurs), "1\n-\nB\n");
}

TEST(Merge, FitsAnEditBesideThousandsOfChanges) {
  std::string base;
  std::string theirs;
  for (int line = 0; line < 6000; ++line) {
    base += fmt::format("line {}\n", line);
    theirs += fmt::format("{} {}\n", line % 2 == 0 ? "line" : "LINE", line);
  }
  const auto edit = [](std::string text) {
    return text.replace(text.find("line 3000"), 4, "edit");
  };
  EXPECT_EQ(merged_or_why(base, edit(base), theirs), edit(theirs));
}

}  // namespace
}  // namespace palms::textdiff
