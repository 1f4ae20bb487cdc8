// Durations and calendar times, and how they are written and read.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace palms {

using Millis = std::chrono::milliseconds;
using WallTime = std::chrono::sys_time<Millis>;

// "2026-12-25T06:08:00.123Z"
std::string iso_time(WallTime time);
std::optional<WallTime> parse_iso_time(std::string_view text);

// "12 ms", "43.2 s", "5 min 3 s", "2 h 10 min"
std::string describe_duration(Millis duration);

// Reads "500ms", "30s", "1.5h", "1h30m" or "14d". A number alone has `bare_unit`.
std::optional<Millis> parse_duration(std::string_view written, std::string_view bare_unit = "s");

}  // namespace palms
