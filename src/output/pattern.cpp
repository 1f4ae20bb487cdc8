#include "output/pattern.hpp"

#include <re2/re2.h>

#include <cstddef>
#include <cstdint>

#include "output/bytes.hpp"

namespace palms::output {
namespace {

constexpr std::int64_t max_pattern_memory = std::int64_t{2} << 20;

// Whether `source` may tell a line alone from one among others: by \A, \z or \C, or by turning a
// flag off.
bool sees_past_line(std::string_view source) {
  const auto has = [&](std::string_view part) { return source.find(part) != std::string::npos; };
  for (auto at = source.find("(?"); at != std::string::npos; at = source.find("(?", at + 1)) {
    const auto end = source.find_first_not_of("(?imsU", at);
    if (end != std::string::npos && source[end] == '-') return true;
  }
  return has("\\A") || has("\\z") || has("\\C");
}

}  // namespace

Result<Pattern> Pattern::compile(const std::string& source) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(max_pattern_memory);
  options.set_never_capture(true);
  // With these two, one search covers many lines and no match spans two.
  options.set_never_nl(true);
  constexpr std::string_view multi_line = "(?m)";
  Pattern pattern;
  pattern.regex_ = std::make_shared<const RE2>(std::string(multi_line) + source, options);
  // RE2 would take a leading repetition as one of the flag group.
  if (!pattern.regex_->ok() || source.find_first_of("*+?{") == 0) {
    if (const RE2 alone(source, options); !alone.ok()) return fail(Errc::BadInput, alone.error());
  }
  if (!pattern.regex_->ok()) return fail(Errc::BadInput, pattern.regex_->error());
  pattern.needs_single_lines_ = sees_past_line(source);
  return pattern;
}

bool Pattern::matches(std::string_view line) const {
  return RE2::PartialMatch({line.data(), line.size()}, *regex_);
}

std::optional<std::string_view> Pattern::first_line(std::string_view lines) const {
  if (lines.empty()) return std::nullopt;
  if (!needs_single_lines_) {
    const auto match = find(lines.substr(0, lines.size() - 1), true, true);
    if (!match) return std::nullopt;
    return line_around(lines, offset_in(lines, *match));
  }
  for (std::size_t at = 0; at < lines.size();) {
    const auto line = line_around(lines, at);
    if (matches(line)) return line;
    at += line.size() + 1;
  }
  return std::nullopt;
}

std::optional<std::string_view> Pattern::find(std::string_view piece, bool starts_line,
                                              bool ends_line) const {
  // RE2 treats the bytes outside the range as context.
  const std::size_t start = starts_line ? 0 : 1;
  const std::size_t end = piece.size() - (ends_line ? 0 : 1);
  re2::StringPiece match;
  if (!regex_->Match({piece.data(), piece.size()}, start, end, RE2::UNANCHORED, &match, 1)) {
    return std::nullopt;
  }
  return std::string_view(match.data(), match.size());
}

}  // namespace palms::output
