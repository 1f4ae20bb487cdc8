#include "output/pattern.hpp"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "output/ascii.hpp"
#include "output/bytes.hpp"

namespace palms::output {
namespace {

constexpr std::int64_t max_pattern_memory = std::int64_t{2} << 20;
constexpr int min_word_bytes = 3;
// Looking for more words than this takes longer than the search that it would spare.
constexpr std::size_t max_words = 32;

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

// RE2 expands Unicode classes and counted repeats before it looks at its memory limit. A pattern
// with more of them than this would be far past that limit.
bool is_plainly_too_large(std::string_view source) {
  constexpr std::size_t max_source_bytes = std::size_t{128} << 10;
  constexpr std::size_t max_unicode_classes = 256;
  constexpr std::size_t max_repeats = 100000;
  constexpr std::size_t max_count = 1000;  // RE2 has an error of its own for more
  if (source.size() > max_source_bytes) return true;
  std::size_t classes = 0;
  std::size_t repeats = 0;
  for (std::size_t at = 0; at + 1 < source.size(); ++at) {
    if (source[at] == '\\') {
      if (is_one_of(source[++at], "pP")) ++classes;
    } else if (is_one_of(source[at], "{,")) {
      std::size_t count = 0;
      const auto digits = leading(source.substr(at + 1), is_digit);
      std::from_chars(digits.data(), digits.data() + digits.size(), count);
      const auto after = source.substr(at + 1 + digits.size());
      if (after.starts_with('}') || after.starts_with(",}")) repeats += std::min(count, max_count);
    }
  }
  return classes > max_unicode_classes || repeats > max_repeats;
}

}  // namespace

struct Pattern::Compiled {
  const RE2& regex() const { return filter.GetRE2(0); }

  re2::FilteredRE2 filter{min_word_bytes};
  std::vector<std::string> words;  // in lower case
  bool needs_single_lines = false;
};

Result<Pattern> Pattern::compile(const std::string& source) {
  if (is_plainly_too_large(source)) return fail(Errc::BadInput, "the pattern is too large");
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(max_pattern_memory);
  options.set_never_capture(true);
  // With this and (?m), one search covers many lines and no match spans two.
  options.set_never_nl(true);
  // Alone first, so that an error quotes only the user's text, and FilteredRE2 has none to log.
  if (const RE2 alone(source, options); !alone.ok()) return fail(Errc::BadInput, alone.error());
  auto compiled = std::make_shared<Compiled>();
  int id = 0;
  if (compiled->filter.Add("(?m)" + source, options, &id) != RE2::NoError) {
    return fail(Errc::BadInput, "the pattern is too large");
  }
  compiled->filter.Compile(&compiled->words);
  compiled->needs_single_lines = sees_past_line(source);
  Pattern pattern;
  pattern.compiled_ = std::move(compiled);
  return pattern;
}

bool Pattern::matches(std::string_view line) const {
  return RE2::PartialMatch({line.data(), line.size()}, compiled_->regex());
}

bool Pattern::may_match(std::string_view lines) const {
  const auto& words = compiled_->words;
  // Case is only simple in ASCII.
  if (words.empty() || words.size() > max_words || plain_prefix(lines) < lines.size()) return true;
  std::vector<int> found;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool ascii = plain_prefix(words[i]) == words[i].size();
    if (ascii && may_hold_in_any_case(lines, words[i])) found.push_back(static_cast<int>(i));
  }
  std::vector<int> possible;
  compiled_->filter.AllPotentials(found, &possible);
  return !possible.empty();
}

std::optional<std::string_view> Pattern::first_line(std::string_view lines) const {
  if (lines.empty()) return std::nullopt;
  if (!compiled_->needs_single_lines) {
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
  if (!compiled_->regex().Match({piece.data(), piece.size()}, start, end, RE2::UNANCHORED, &match,
                                1)) {
    return std::nullopt;
  }
  return std::string_view(match.data(), match.size());
}

}  // namespace palms::output
