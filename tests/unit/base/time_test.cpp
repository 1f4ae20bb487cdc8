#include "base/time.hpp"

#include <gtest/gtest.h>

namespace palms {
namespace {

using namespace std::chrono_literals;

TEST(Time, ReadsDurationsAsPeopleWriteThem) {
  EXPECT_EQ(parse_duration("500ms"), 500ms);
  EXPECT_EQ(parse_duration("30"), 30s);
  EXPECT_EQ(parse_duration("1.5h"), 90min);
  EXPECT_EQ(parse_duration("1h 30m"), 90min);
  EXPECT_EQ(parse_duration("14d"), 336h);
  EXPECT_EQ(parse_duration(" 2 MIN "), 2min);
  EXPECT_EQ(parse_duration("0200", "ms"), 200ms);
}

TEST(Time, RefusesWhatIsNoDuration) {
  for (const char* text :
       {"", "-1s", "s", "1x", "1h30", "1e99", "99999999999999999999d", "1,5s", "1.2.3"}) {
    EXPECT_EQ(parse_duration(text), std::nullopt) << text;
  }
}

TEST(Time, CalendarTimesSurviveARoundTrip) {
  const WallTime time(1798178880123ms);
  EXPECT_EQ(iso_time(time), "2026-12-25T06:08:00.123Z");
  EXPECT_EQ(parse_iso_time(iso_time(time)), time);
  EXPECT_EQ(parse_iso_time("2026-13-01T00:00:00.000Z"), std::nullopt);
}

}  // namespace
}  // namespace palms
