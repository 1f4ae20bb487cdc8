#include "base/time.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/text.hpp"

namespace palms {
namespace {

constexpr double longest_duration_ms = 1e15;

// Takes the leading characters that are in `set` off `text`.
std::string_view take_while(std::string_view& text, std::string_view set) {
  const auto taken = text.substr(0, text.find_first_not_of(set));
  text.remove_prefix(taken.size());
  return taken;
}

std::optional<double> take_decimal(std::string_view& text) {
  const auto whole = take_while(text, "0123456789");
  double value = 0;
  for (const char digit : whole) value = (value * 10) + (digit - '0');
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = take_while(text, "0123456789");
  }
  double scale = 1;
  for (const char digit : fraction) value += (digit - '0') * (scale /= 10);
  if (whole.empty() && fraction.empty()) return std::nullopt;
  return value;
}

}  // namespace

std::string iso_time(WallTime time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     clock.subseconds().count());
}

std::optional<WallTime> parse_iso_time(std::string_view text) {
  std::array<int, 7> part{};
  for (int& value : part) {
    const auto digits = take_while(text, "0123456789");
    const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (parsed.ec != std::errc() || text.empty()) return std::nullopt;
    text.remove_prefix(1);
  }
  using namespace std::chrono;
  const year_month_day date = year(part[0]) / part[1] / part[2];
  if (!date.ok()) return std::nullopt;
  return sys_days(date) + hours(part[3]) + minutes(part[4]) + seconds(part[5]) + Millis(part[6]);
}

std::string describe_duration(Millis duration) {
  const auto ms = std::max<Millis::rep>(duration.count(), 0);
  const auto seconds = ms / 1000;
  if (ms < 1000) return fmt::format("{} ms", ms);
  if (seconds < 120) return fmt::format("{}.{} s", seconds, ms % 1000 / 100);
  if (seconds < 3600) return fmt::format("{} min {} s", seconds / 60, seconds % 60);
  return fmt::format("{} h {} min", seconds / 3600, seconds % 3600 / 60);
}

std::optional<Millis> parse_duration(std::string_view written, std::string_view bare_unit) {
  static constexpr std::array<std::pair<std::string_view, double>, 7> units{
      {{"ms", 1}, {"s", 1e3}, {"sec", 1e3}, {"m", 6e4}, {"min", 6e4}, {"h", 36e5}, {"d", 864e5}}};
  double total = 0;
  const auto lower = lower_ascii(trim(written));
  const bool bare = lower.find_first_not_of("0123456789.") == std::string::npos &&
                    std::ranges::count(lower, '.') <= 1;
  std::string_view text = lower;
  do {
    const auto number = take_decimal(text);
    take_while(text, " ");
    const auto name = bare ? bare_unit : take_while(text, "abcdefghijklmnopqrstuvwxyz");
    take_while(text, " ");
    const auto* unit = std::ranges::find(units, name, &std::pair<std::string_view, double>::first);
    if (!number || unit == units.end()) return std::nullopt;
    total += *number * unit->second;
  } while (!text.empty());
  if (total > longest_duration_ms) return std::nullopt;
  return Millis(std::llround(total));
}

}  // namespace palms
