#include "guard/journal/verdict.hpp"

#include <gtest/gtest.h>

#include <map>

#include "guard/journal/evidence.hpp"
#include "guard/journal/runs.hpp"

namespace palms::guard {
namespace {

using enum Activity;

WallTime at(int milliseconds) {
  return WallTime(Millis(milliseconds));
}

// Counts each 100 ms for 10 s. The file was edited at 1 s, and gets 1,000 bytes at 8.05 s.
std::optional<Activity> activity_with(const std::map<int, std::uint64_t>& bytes_by_tenth,
                                      int last_tenth = 100) {
  store::WriteCounts counts{{at(0), 0}};
  for (int tenth = 1; tenth <= last_tenth; ++tenth) {
    const auto more = bytes_by_tenth.contains(tenth) ? bytes_by_tenth.at(tenth) : 0;
    counts.push_back({at(100 * tenth), counts.back().bytes + more});
  }
  return activity_during(counts, {at(8050), at(8090), 1000, at(1000)});
}

TEST(WriteCounts, ClearARunThatWroteTooLittleAtTheTime) {
  EXPECT_EQ(activity_with({}), None);
  EXPECT_EQ(activity_with({{1, 50'000}, {60, 50'000}, {81, 8}, {90, 50'000}}), None);
}

TEST(WriteCounts, PointToARunThatWokeUpForTheWrite) {
  EXPECT_EQ(activity_with({{1, 1000}, {81, 1000}}), Exact);
  EXPECT_EQ(activity_with({{80, 600}, {81, 400}}), Exact);
  EXPECT_EQ(activity_with({{81, 90'000}}), Burst);
  EXPECT_EQ(activity_with({{79, 9000}, {80, 9000}, {81, 9000}}), Burst);
}

TEST(WriteCounts, SayLittleOfABuildOrOfAWatcherThatAnswersEachChange) {
  EXPECT_EQ(activity_with({{75, 9000}, {78, 9000}, {81, 9000}}), Steady);
  EXPECT_EQ(activity_with({{12, 1000}, {81, 1000}}), Steady);
}

TEST(WriteCounts, TakeABurstJustAfterTheEditForAWatchersIfItAnsweredEarlierChanges) {
  const store::WriteCounts counts{{at(0), 0},       {at(2000), 0},    {at(2100), 9000},
                                  {at(8000), 9000}, {at(8100), 9000}, {at(8200), 18'000}};
  FileWrite write{at(8150), at(8190), 1000, at(8020)};
  EXPECT_EQ(activity_during(counts, write), Burst);
  write.other_changes_since = at(1990);
  EXPECT_EQ(activity_during(counts, write), Steady);
}

TEST(WriteCounts, ReachPastACountOfTheWritesOwnMillisecond) {
  const store::WriteCounts counts{{at(0), 0}, {at(2000), 0}, {at(8000), 0}, {at(8001), 1000}};
  EXPECT_EQ(activity_during(counts, {at(8000), at(8000), 1000, at(1000)}), Exact);
}

TEST(WriteCounts, ClearARunByACountOfTheMillisecondInWhichTheVersionWasRead) {
  const store::WriteCounts counts{{at(0), 0}, {at(12), 150}, {at(100), 150}, {at(110), 300}};
  journal::Version version;
  version.at = at(55);
  version.seen = at(100);
  version.size = 150;
  EXPECT_EQ(activity_at(counts, version), None);
}

TEST(WriteCounts, SayNothingPastTheirEnd) {
  EXPECT_EQ(activity_with({}, 70), std::nullopt);
}

constexpr Comparison undone{.missing = 1};
constexpr Comparison stale_copy{.missing = 1, .own = Comparison::Change::Words};
constexpr Comparison same_line{.replaced = 1, .own = Comparison::Change::Words};

TEST(Verdict, BlamesNoRunThatWroteNothingOrWasOutdoneByALaterOne) {
  for (const auto& content : {undone, stale_copy, same_line}) {
    EXPECT_EQ(weigh({.content = content, .unread = true, .by_agent = true}), Verdict::Meant);
    EXPECT_EQ(weigh({content, false, true, true, Steady, Burst}), Verdict::Meant);
  }
}

TEST(Verdict, TakesKnownContentForAnUndoUnlessTheCountIsExact) {
  EXPECT_EQ(weigh({undone, false, true, true, Steady}), Verdict::Meant);
  EXPECT_EQ(weigh({stale_copy, true, true, true, Burst}), Verdict::Meant);
  EXPECT_EQ(weigh({undone, false, true, true, Burst}), Verdict::Doubtful);
  EXPECT_EQ(weigh({undone, false, false, true, Exact}), Verdict::Stale);
}

TEST(Verdict, NeedsAnUnreadFileWhereCountsOrContentSayLittle) {
  EXPECT_EQ(weigh({stale_copy, false, false, true, Burst}), Verdict::Stale);
  EXPECT_EQ(weigh({stale_copy, false, false, true, Steady}), Verdict::Doubtful);
  EXPECT_EQ(weigh({stale_copy, false, true, true, Steady}), Verdict::Stale);
  EXPECT_EQ(weigh({same_line, false, false, true, Burst}), Verdict::Overwritten);
  EXPECT_EQ(weigh({same_line, false, true, true, Burst}), Verdict::Stale);
}

TEST(Verdict, KnowsCommandsThatWriteNothing) {
  for (const auto* script : {"sleep 2; cat a.py | grep x", "git diff >/dev/null", "palms wait a"})
    EXPECT_FALSE(may_write_files(shell::simple_commands(script))) << script;
  for (const auto* script : {"cat b > a.py", "git checkout a.py", "echo $(make)", "./ls"})
    EXPECT_TRUE(may_write_files(shell::simple_commands(script))) << script;
}

}  // namespace
}  // namespace palms::guard
