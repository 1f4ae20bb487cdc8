#include "guard/journal/lost_edits.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/text.hpp"
#include "textdiff/merge.hpp"

namespace palms::guard {
namespace {

using Tokens = std::vector<std::string_view>;
using Tokenizer = Tokens (*)(std::string_view);

Tokens words_in(std::string_view text) {
  const auto in_word = [](unsigned char byte) {
    return byte >= 0x80 || byte == '_' || std::isalnum(byte) != 0;
  };
  Tokens words;
  for (auto begin = text.begin(); begin != text.end();) {
    const auto end = std::find_if_not(begin, text.end(), in_word);
    if (end != begin) words.emplace_back(begin, end);
    begin = std::find_if(end, text.end(), in_word);
  }
  return words;
}

Tokens characters_in(std::string_view text) {
  Tokens characters;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (std::isspace(static_cast<unsigned char>(text[at])) == 0)
      characters.push_back(text.substr(at, 1));
  }
  return characters;
}

// Without their indentation, and without the blank ones.
Tokens lines_in(std::string_view text) {
  auto lines = textdiff::lines_of(text);
  for (auto& line : lines) line = trim(line);
  std::erase(lines, "");
  return lines;
}

// How often each token occurs in the base, the edited text and the written one.
using TokenCounts = std::unordered_map<std::string_view, std::array<std::int64_t, 3>>;

TokenCounts count_tokens(Tokenizer tokenize, const std::array<std::string_view, 3>& texts) {
  TokenCounts counts;
  for (std::size_t text = 0; text < texts.size(); ++text) {
    for (const auto token : tokenize(texts[text])) ++counts[token][text];
  }
  return counts;
}

enum class Fate { Kept, Missing, Replaced };

// By the majority of the tokens that the edit added and removed. Empty when there are none.
std::optional<Fate> fate_by(Tokenizer tokenize, const std::array<std::string_view, 3>& texts) {
  std::int64_t added = 0;
  std::int64_t still_there = 0;
  std::int64_t removed = 0;
  std::int64_t back = 0;
  for (const auto& entry : count_tokens(tokenize, texts)) {
    const auto [base, edited, written] = entry.second;
    const auto change = std::abs(edited - base);
    (edited > base ? added : removed) += change;
    (edited > base ? still_there : back) +=
        std::clamp<std::int64_t>(written - std::min(base, edited), 0, change);
  }
  if (added + removed == 0) return std::nullopt;
  if (2 * still_there > added) return Fate::Kept;
  if (removed == 0) return trim(texts[0]).empty() ? Fate::Replaced : Fate::Missing;
  if (2 * back > removed) return Fate::Missing;
  return added == 0 ? Fate::Kept : Fate::Replaced;
}

// For a hunk that both changed, and differently.
Fate fate_of(const textdiff::MergeArea& area) {
  const std::array texts{area.base, area.ours, area.theirs};
  const std::array small{lower_ascii(area.base), lower_ascii(area.ours), lower_ascii(area.theirs)};
  if (const auto fate = fate_by(words_in, {small[0], small[1], small[2]})) return *fate;
  if (const auto fate = fate_by(words_in, texts)) return *fate;
  if (const auto order = words_in(area.ours); order != words_in(area.base)) {
    const auto words = words_in(area.theirs);
    return std::ranges::search(words, order).empty() ? Fate::Replaced : Fate::Kept;
  }
  return fate_by(characters_in, texts).value_or(Fate::Kept);
}

// As by a tool that sorts imports: each line that the edit brought into the file is still in it.
bool was_only_moved(const textdiff::MergeArea& area, const TokenCounts& lines) {
  bool any_new = false;
  for (const auto line : lines_in(area.ours)) {
    const auto [base, edited, written] = lines.at(line);
    if (edited > base && written < edited) return false;
    any_new = any_new || (base == 0 && !words_in(line).empty());
  }
  return any_new && std::ranges::all_of(lines_in(area.base), [&](std::string_view line) {
           const auto [base, edited, written] = lines.at(line);
           return edited >= base || written <= edited;
         });
}

// Lines that the edit inserted may be part of the writer's change next to them, as when a formatter
// rewrites both. So such neighbours are judged as one.
std::vector<textdiff::MergeArea> with_insertions_joined(
    const std::vector<textdiff::MergeArea>& areas) {
  const auto is_bare_insertion = [](const auto& area) {
    return area.base.empty() && area.theirs.empty();
  };
  const auto both = [](std::string_view first, std::string_view second) {
    if (first.empty() || second.empty()) return first.empty() ? second : first;
    return std::string_view(first.begin(), second.end());
  };
  std::vector<textdiff::MergeArea> joined;
  for (const auto& area : areas) {
    auto* last = joined.empty() ? nullptr : &joined.back();
    const bool joins =
        last != nullptr && last->lines.end == area.lines.begin &&
        (is_bare_insertion(area) ? last->theirs != last->base
                                 : is_bare_insertion(*last) && area.theirs != area.base);
    if (!joins) {
      joined.push_back(area);
      continue;
    }
    *last = {{last->lines.begin, area.lines.end},
             both(last->base, area.base),
             both(last->ours, area.ours),
             both(last->theirs, area.theirs)};
  }
  return joined;
}

// A mixture of the two versions' lines, as a partial undo gives, is no change of the writer's own.
Comparison::Change own_change_in(const textdiff::MergeArea& area) {
  using enum Comparison::Change;
  if (area.theirs == area.base || area.theirs == area.ours) return None;
  const auto is_new = [](const auto& line) { return line.second[0] + line.second[1] == 0; };
  if (area.ours != area.base &&
      std::ranges::none_of(count_tokens(lines_in, {area.base, area.ours, area.theirs}), is_new)) {
    return None;
  }
  const auto words = words_in(area.theirs);
  return words == words_in(area.base) || words == words_in(area.ours) ? Layout : Words;
}

}  // namespace

std::ptrdiff_t Comparison::fit() const {
  return static_cast<std::ptrdiff_t>((2 * missing) + replaced) -
         static_cast<std::ptrdiff_t>(2 * kept);
}

Comparison compare_with_edits(std::string_view base, std::string_view edited,
                              std::string_view written) {
  // A writer that converts the line ends has not thereby changed every hunk.
  const std::array texts{textdiff::with_line_ends(base, false),
                         textdiff::with_line_ends(edited, false),
                         textdiff::with_line_ends(written, false)};
  const auto areas = with_insertions_joined(textdiff::merge_areas(texts[0], texts[1], texts[2]));
  std::optional<TokenCounts> lines;
  Comparison found;
  std::size_t missing_layout = 0;
  for (const auto& area : areas) {
    found.own = std::max(found.own, own_change_in(area));
    if (area.ours == area.base) continue;
    auto fate = area.theirs == area.base ? Fate::Missing : Fate::Kept;
    if (area.theirs != area.base && area.theirs != area.ours) fate = fate_of(area);
    if (fate != Fate::Kept) {
      if (!lines) lines = count_tokens(lines_in, {texts[0], texts[1], texts[2]});
      if (was_only_moved(area, *lines)) fate = Fate::Kept;
    }
    const bool changes_words = words_in(area.base) != words_in(area.ours);
    if (fate == Fate::Kept) {
      ++found.kept;
      found.keeps_words = found.keeps_words || changes_words;
    } else if (fate == Fate::Replaced) {
      ++found.replaced;
    } else {
      ++(changes_words ? found.missing : missing_layout);
    }
  }
  // A formatter may take back the layout of an edit whose words it keeps.
  if (!found.keeps_words) found.missing += missing_layout;
  return found;
}

}  // namespace palms::guard
