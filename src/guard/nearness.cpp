#include "guard/nearness.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/text.hpp"
#include "guard/diff.hpp"

namespace palms::guard {
namespace {

using Pieces = std::vector<std::size_t>;
using Comparands = std::array<std::string_view, 3>;  // later, before, after

// So many words cannot be a corrected spelling, whatever the characters say.
constexpr std::int64_t clear_word_margin = 3;

bool is_word_byte(unsigned char byte) {
  return byte >= 0x80 || byte == '_' || std::isalnum(byte) != 0;
}

Pieces word_pieces(std::string_view text) {
  Pieces words;
  for (auto begin = text.begin(); begin != text.end();) {
    const auto end = std::find_if_not(begin, text.end(), is_word_byte);
    if (end != begin) words.push_back(std::hash<std::string_view>()({begin, end}));
    begin = std::find_if(end, text.end(), is_word_byte);
  }
  return words;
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

Pieces visible_triples(std::string_view text) {
  return triples(text, false);
}

Pieces byte_triples(std::string_view text) {
  return triples(text, true);
}

// How often each piece occurs in each text.
auto counts_by(Pieces (*cut)(std::string_view), const Comparands& texts) {
  std::unordered_map<std::size_t, std::array<std::int64_t, 3>> counts;
  for (std::size_t text = 0; text < texts.size(); ++text) {
    for (const auto piece : cut(texts[text])) ++counts[piece][text];
  }
  return counts;
}

// How many more pieces set the later text apart from the text after than from the text before.
// Empty when this measure cannot see the edit.
std::optional<std::int64_t> margin_by(Pieces (*cut)(std::string_view), const Comparands& texts) {
  std::optional<std::int64_t> margin;
  for (const auto& entry : counts_by(cut, texts)) {
    const auto [later, before, after] = entry.second;
    if (before != after)
      margin = margin.value_or(0) + std::abs(later - after) - std::abs(later - before);
  }
  return margin;
}

// The very lines that the edit removed are back, and those that it added are gone. The measures can
// miss that where a neighbouring edit, lost as well, has the same words.
bool has_old_lines(const Comparands& texts) {
  std::unordered_map<std::string_view, std::array<int, 3>> counts;
  for (std::size_t text = 0; text < texts.size(); ++text) {
    for (const auto line : lines_of(texts[text])) ++counts[trim(line)][text];
  }
  counts.erase("");
  bool any_back = false;
  for (const auto& entry : counts) {
    const auto [later, before, after] = entry.second;
    if (before != after && later != before) return false;
    any_back = any_back || before > after;
  }
  // A reflow can make such a line by chance, and brings no word back.
  return any_back && margin_by(word_pieces, {texts[0], texts[0], texts[2]}).has_value();
}

bool lacks_added_words(const Comparands& texts) {
  bool any_added = false;
  for (const auto& entry : counts_by(word_pieces, texts)) {
    const auto [later, before, after] = entry.second;
    if (after > before && later > before) return false;
    any_added = any_added || after > before;
  }
  return any_added;
}

NearerTo side_by(std::int64_t words, std::int64_t characters) {
  if (words > 0 && characters > 0) return NearerTo::Before;
  if (words >= clear_word_margin || (std::min(words, characters) == 0 && words + characters > 0))
    return NearerTo::PartlyBefore;
  return std::max(words, characters) <= 0 && words + characters < 0 ? NearerTo::After
                                                                    : NearerTo::Neither;
}

Nearness measure(const Comparands& texts, bool binary) {
  const auto [later, before, after] = texts;
  if (later == after) return {};
  const auto visible = binary ? std::nullopt : margin_by(visible_triples, texts);
  const auto margin = visible ? *visible : margin_by(byte_triples, texts).value_or(0);
  if (later == before || has_old_lines(texts)) return {NearerTo::Before, margin};
  // Nobody retouches the bytes of another's edit.
  if (binary && margin == 0) return {NearerTo::PartlyBefore, margin};
  const auto words = visible ? margin_by(word_pieces, texts) : std::nullopt;
  return {side_by(words.value_or(margin), margin), margin,
          !words || words == margin_by(word_pieces, {after, before, after}),
          lacks_added_words(texts)};
}

}  // namespace

Nearness nearness_of(std::string_view later, std::string_view before, std::string_view after) {
  const bool binary = is_binary(before) || is_binary(after);
  const auto small_before = lower_ascii(before);
  const auto small_after = lower_ascii(after);
  if (binary || small_before == small_after) return measure({later, before, after}, binary);
  return measure({lower_ascii(later), small_before, small_after}, false);
}

bool has_old_order(std::string_view later, std::string_view before, std::string_view after) {
  const Comparands texts{later, before, after};
  std::unordered_map<std::string, std::array<std::vector<std::size_t>, 3>> places;
  for (std::size_t text = 0; text < texts.size(); ++text) {
    std::size_t place = 0;
    for (const auto line : lines_of(texts[text])) {
      auto visible = lower_ascii(line);
      std::erase_if(visible, [](unsigned char byte) { return std::isspace(byte) != 0; });
      if (!visible.empty()) places[std::move(visible)][text].push_back(place++);
    }
  }
  struct Line {
    std::size_t later, before, after;
  };
  std::vector<Line> common;
  for (const auto& entry : places) {
    const auto& [in_later, in_before, in_after] = entry.second;
    if (in_later.size() != in_before.size() || in_after.size() != in_before.size()) continue;
    for (std::size_t i = 0; i < in_before.size(); ++i)
      common.push_back({in_later[i], in_before[i], in_after[i]});
  }
  std::ranges::sort(common, {}, &Line::before);
  std::int64_t margin = 0;
  for (std::size_t i = 1; i < common.size(); ++i) {
    if (common[i].after < common[i - 1].after)
      margin += common[i].later > common[i - 1].later ? 1 : -1;
  }
  return margin > 0;
}

}  // namespace palms::guard
