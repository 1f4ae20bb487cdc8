#include "output/line_search.hpp"

#include <cstddef>

#include "output/bytes.hpp"
#include "output/clip.hpp"

namespace palms::output {

bool LineSearch::search_lines(std::string_view lines, std::uint64_t first_number) {
  if (!pattern_.may_match(lines)) return true;
  while (const auto line = pattern_.first_line(lines)) {
    const std::size_t start = offset_in(lines, *line);
    first_number += count_newlines(lines.substr(0, start));
    if (!on_match_(first_number++, *line)) return false;
    lines.remove_prefix(start + line->size() + 1);
  }
  return true;
}

void LineSearch::search_piece(std::string_view piece, bool starts_line) {
  if (starts_line) long_match_.reset();
  search(piece, starts_line, false);
}

bool LineSearch::end_long_line(std::string_view last_piece, std::uint64_t number) {
  search(last_piece, false, true);
  const auto match = std::exchange(long_match_, std::nullopt);
  return !match || on_match_(number, *match);
}

void LineSearch::search(std::string_view piece, bool starts_line, bool ends_line) {
  constexpr std::size_t shown_bytes = 400;
  if (long_match_) return;
  if (const auto match = pattern_.find(piece, starts_line, ends_line)) {
    long_match_ = clip_around(piece, offset_in(piece, *match), shown_bytes);
  }
}

void LineSearches::take_lines(std::string_view lines) {
  if (searches_.empty()) return;
  searches_.remove_if([&](LineSearch& search) { return !search.search_lines(lines, lines_ + 1); });
  lines_ += count_newlines(lines);
}

void LineSearches::take_piece(std::string_view piece, bool starts_line) {
  for (LineSearch& search : searches_) search.search_piece(piece, starts_line);
}

void LineSearches::take_long_line(std::string_view last_piece, std::string_view /*abridged*/) {
  ++lines_;
  searches_.remove_if(
      [&](LineSearch& search) { return !search.end_long_line(last_piece, lines_); });
}

}  // namespace palms::output
