#include "store/live_notices.hpp"

#include <gtest/gtest.h>

namespace palms::store {
namespace {

using Kind = task::Notice::Kind;

std::uint64_t lines_reported(const std::vector<LiveNotice>& notices) {
  std::uint64_t count = 0;
  for (const auto& notice : notices) count += notice.lines.size() + notice.suppressed;
  return count;
}

TEST(LiveNotices, DroppedOnesAreCountedForWhoeverMissedThem) {
  std::vector<LiveNotice> notices;
  add_live_notice(notices, {.kind = Kind::Overdue});
  for (int i = 0; i < 100; ++i) add_live_notice(notices, {.lines = {"a", "b"}, .suppressed = 3});
  notices = parse_live_notices(dump_live_notices(notices));

  EXPECT_LE(notices.size(), 16U);
  EXPECT_EQ(notices_after(notices, 0).front().kind, Kind::Overdue);
  EXPECT_EQ(lines_reported(notices_after(notices, 0)), 500U);
  EXPECT_EQ(lines_reported(notices_after(notices, 1 + 50)), 450U);
  EXPECT_TRUE(notices_after(notices, notices.back().number).empty());
}

}  // namespace
}  // namespace palms::store
