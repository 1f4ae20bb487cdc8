#include "guard/journal/nearness.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/text.hpp"
#include "guard/journal/pieces.hpp"
#include "textdiff/diff.hpp"

namespace palms::guard {
namespace {

// Here, `Comparands` are the later text, the one before the edit and the one after it.

// So many words cannot be a corrected spelling, whatever the characters say.
constexpr std::int64_t clear_word_margin = 3;

// How many more pieces set the later text apart from the text after than from the text before.
// Empty when this measure cannot see the edit.
std::optional<std::int64_t> margin_by(Cut cut, const Comparands& texts) {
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
    for (const auto line : textdiff::lines_of(texts[text])) ++counts[trim(line)][text];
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

bool only_adds_to_lines(std::string_view before, std::string_view after) {
  return line_pieces(before).size() == line_pieces(after).size() &&
         std::ranges::all_of(counts_by(word_pieces, {before, after}),
                             [](const auto& word) { return word.second[0] <= word.second[1]; });
}

// Of the neighbours that the edit put the other way round, how many more are back than not.
std::int64_t margin_of_order(Cut cut, const Comparands& texts) {
  std::unordered_map<std::size_t, std::array<std::vector<std::size_t>, 3>> places;
  for (std::size_t text = 0; text < texts.size(); ++text) {
    std::size_t place = 0;
    for (const auto piece : cut(texts[text])) places[piece][text].push_back(place++);
  }
  struct Places {
    std::size_t later, before, after;
  };
  std::vector<Places> common;
  for (const auto& entry : places) {
    const auto& [later, before, after] = entry.second;
    if (later.size() != before.size() || after.size() != before.size()) continue;
    for (std::size_t i = 0; i < before.size(); ++i)
      common.push_back({later[i], before[i], after[i]});
  }
  std::ranges::sort(common, {}, &Places::before);
  std::int64_t margin = 0;
  for (std::size_t i = 1; i < common.size(); ++i) {
    if (common[i].after < common[i - 1].after)
      margin += common[i].later > common[i - 1].later ? 1 : -1;
  }
  return margin;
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
          lacks_added_words(texts), trim(later).empty() && only_adds_to_lines(before, after)};
}

}  // namespace

Nearness nearness_of(std::string_view later, std::string_view before, std::string_view after) {
  const bool binary = textdiff::is_binary(before) || textdiff::is_binary(after);
  const auto small_before = lower_ascii(before);
  const auto small_after = lower_ascii(after);
  if (binary || small_before == small_after) return measure({later, before, after}, binary);
  return measure({lower_ascii(later), small_before, small_after}, false);
}

bool has_old_order(std::string_view later, std::string_view before, std::string_view after) {
  const std::array small{lower_ascii(later), lower_ascii(before), lower_ascii(after)};
  const Comparands texts{small[0], small[1], small[2]};
  const auto by_lines = margin_of_order(line_pieces, texts);
  return (by_lines != 0 ? by_lines : margin_of_order(word_pieces, texts)) > 0;
}

WholeChange::WholeChange(std::string_view from, std::string_view to) {
  const auto small_from = lower_ascii(from);
  const auto small_to = lower_ascii(to);
  for (const Cut cut : {word_pieces, visible_triples}) {
    if (cut(small_from) == cut(small_to)) unchanged_by_.push_back(cut);
  }
  pairs_ = counts_by(word_pairs, {small_from, small_to});
}

bool WholeChange::keeps(std::string_view before, std::string_view after) const {
  return std::ranges::any_of(
      unchanged_by_, [&](Cut cut) { return cut(lower_ascii(before)) != cut(lower_ascii(after)); });
}

bool WholeChange::brings_back(std::string_view before, std::string_view after) const {
  if (!word_pieces(after).empty()) return false;
  bool any_was_gone = false;
  for (const auto line : textdiff::lines_of(before)) {
    for (const auto pair : word_pairs(lower_ascii(line))) {
      const auto found = pairs_.find(pair);
      if (found == pairs_.end() || found->second[1] <= found->second[0]) return false;
      any_was_gone = any_was_gone || found->second[0] == 0;
    }
  }
  return any_was_gone;
}

}  // namespace palms::guard
