#include "guard/journal/pieces.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstdlib>
#include <functional>
#include <string>

#include "textdiff/diff.hpp"

namespace palms::guard {
namespace {

bool is_word_byte(unsigned char byte) {
  return byte >= 0x80 || byte == '_' || std::isalnum(byte) != 0;
}

Pieces triples(std::string_view text, bool with_layout) {
  Pieces found;
  std::size_t last = 0;
  const auto add = [&](unsigned char byte) {
    last = ((last << 8) | byte) & 0xFFFFFF;
    found.push_back(last);
  };
  for (const unsigned char byte : text) {
    if (with_layout || std::isspace(byte) == 0) add(byte);
  }
  // So that the last character counts as often as any other.
  add(0);
  add(0);
  return found;
}

}  // namespace

Pieces word_pieces(std::string_view text) {
  Pieces words;
  for (auto begin = text.begin(); begin != text.end();) {
    const auto end = std::find_if_not(begin, text.end(), is_word_byte);
    if (end != begin) words.push_back(std::hash<std::string_view>()({begin, end}));
    begin = std::find_if(end, text.end(), is_word_byte);
  }
  return words;
}

Pieces word_pairs(std::string_view text) {
  auto pairs = word_pieces(text);
  for (std::size_t i = 0; i + 1 < pairs.size(); ++i)
    pairs[i] = std::rotl(pairs[i], 1) ^ pairs[i + 1];
  if (!pairs.empty()) pairs.pop_back();
  return pairs;
}

Pieces line_pieces(std::string_view text) {
  Pieces lines;
  for (const auto line : textdiff::lines_of(text)) {
    std::string visible(line);
    std::erase_if(visible, [](unsigned char byte) { return std::isspace(byte) != 0; });
    if (!visible.empty()) lines.push_back(std::hash<std::string>()(visible));
  }
  return lines;
}

Pieces visible_triples(std::string_view text) {
  return triples(text, false);
}

Pieces byte_triples(std::string_view text) {
  return triples(text, true);
}

PieceCounts counts_by(Cut cut, const Comparands& texts) {
  PieceCounts counts;
  for (std::size_t text = 0; text < texts.size(); ++text) {
    for (const auto piece : cut(texts[text])) ++counts[piece][text];
  }
  return counts;
}

std::int64_t distance_by(Cut cut, std::string_view one, std::string_view other) {
  std::int64_t distance = 0;
  for (const auto& [piece, count] : counts_by(cut, {one, other}))
    distance += std::abs(count[0] - count[1]);
  return distance;
}

}  // namespace palms::guard
