#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/text.hpp"

namespace palms::cli {

std::optional<std::string> Arguments::value(std::string_view name) const {
  const auto last = std::ranges::find(settings.rbegin(), settings.rend(), name, &Setting::name);
  if (last == settings.rend()) return std::nullopt;
  return last->value;
}

Result<std::optional<Millis>> Arguments::duration(std::string_view name) const {
  const auto text = value(name);
  if (!text) return std::nullopt;
  return duration_of({std::string(name), *text});
}

Result<std::optional<std::int64_t>> Arguments::number(std::string_view name,
                                                      std::int64_t min) const {
  const auto text = value(name);
  if (!text) return std::nullopt;
  std::int64_t parsed = 0;
  const char* end = text->data() + text->size();
  const auto read = std::from_chars(text->data(), end, parsed);
  if (read.ec != std::errc() || read.ptr != end || parsed < min) {
    return fail(Errc::BadInput,
                fmt::format("--{} must be a whole number of at least {}, not \"{}\"", name, min,
                            one_line(*text, 60)));
  }
  return parsed;
}

Result<Millis> duration_of(const Arguments::Setting& setting) {
  if (const auto time = parse_duration(setting.value)) return *time;
  const auto* rule = setting.value.starts_with('-') ? "must not be negative"
                                                    : "must be a time such as 500ms, 30s or 1h30m";
  return fail(Errc::BadInput, fmt::format("--{} {}, but is \"{}\"", setting.name, rule,
                                          one_line(setting.value, 60)));
}

}  // namespace palms::cli
