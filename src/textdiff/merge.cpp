#include "textdiff/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "textdiff/diff.hpp"

namespace palms::textdiff {
namespace {

// Empty for a text with no line end, or with both kinds.
std::optional<bool> uses_crlf(std::string_view text) {
  const auto lines = lines_of(text);
  const auto crlf = std::ranges::count_if(lines, [](auto line) { return line.ends_with("\r\n"); });
  const auto all = std::ranges::count(text, '\n');
  if (all == 0 || (crlf != 0 && crlf != all)) return std::nullopt;
  return crlf != 0;
}

// One side of a merge, walked from its first hunk to its last.
class Side {
 public:
  Side(const Lines& base, std::string_view text)
      : lines_(lines_of(text)), hunks_(diff_lines(base, lines_)) {}

  const Hunk* upcoming() const { return next_ < hunks_.size() ? &hunks_[next_] : nullptr; }

  // Takes the next hunk into `area` of the base if it shares a line or a point of insertion.
  bool absorb(Range& area) {
    const auto* hunk = upcoming();
    if (hunk == nullptr || (hunk->from.begin >= area.end && hunk->from != area)) return false;
    area.end = std::max(area.end, hunk->from.end);
    ++next_;
    return true;
  }

  // Where this side has a line of the base that follows the hunks taken so far.
  std::size_t place_of(std::size_t line) const {
    return next_ == 0 ? line : line - hunks_[next_ - 1].from.end + hunks_[next_ - 1].to.end;
  }

  std::string_view text(std::size_t begin, Range area) const {
    return lines_in(lines_, {begin, place_of(area.end)});
  }

 private:
  Lines lines_;
  std::vector<Hunk> hunks_;
  std::size_t next_ = 0;
};

// An insertion goes before a change that starts at the same line.
Range first_area(const Hunk* one, const Hunk* other) {
  if (one == nullptr || other == nullptr) return (one != nullptr ? one : other)->from;
  const auto order = [](Range range) { return std::pair(range.begin, range.end); };
  return order(one->from) < order(other->from) ? one->from : other->from;
}

std::optional<std::string_view> changed_side(std::string_view base, std::string_view ours,
                                             std::string_view theirs) {
  if (ours == base) return theirs;
  if (theirs == base || theirs == ours) return ours;
  return std::nullopt;
}

// Hunks that overlap still fit where both rewrote lines in place, and none of them differently.
std::optional<std::string> merge_area(std::string_view base, std::string_view ours,
                                      std::string_view theirs) {
  if (const auto whole = changed_side(base, ours, theirs)) return std::string(*whole);
  const auto base_lines = lines_of(base);
  const auto our_lines = lines_of(ours);
  const auto their_lines = lines_of(theirs);
  if (our_lines.size() != base_lines.size() || their_lines.size() != base_lines.size())
    return std::nullopt;
  std::string merged;
  for (std::size_t index = 0; index < base_lines.size(); ++index) {
    const auto line = changed_side(base_lines[index], our_lines[index], their_lines[index]);
    if (!line) return std::nullopt;
    merged += *line;
  }
  return merged;
}

Result<std::string> merge_lines(std::string_view base, std::string_view our_text,
                                std::string_view their_text, OnCollision on_collision) {
  const auto lines = lines_of(base);
  const std::string_view line_end = uses_crlf(base).value_or(false) ? "\r\n" : "\n";
  std::string merged;
  const auto add = [&](std::string_view text) {
    if (!text.empty() && !merged.empty() && !merged.ends_with('\n')) merged += line_end;
    merged += text;
  };
  std::size_t done = 0;
  for (const auto& area : merge_areas(base, our_text, their_text)) {
    const auto part = merge_area(area.base, area.ours, area.theirs);
    if (!part && on_collision == OnCollision::Refuse)
      return fail(Errc::Exists, fmt::format("both changed line {}", area.their_line + 1));
    add(lines_in(lines, {done, area.lines.begin}));
    add(part ? *part : area.ours);
    done = area.lines.end;
  }
  add(lines_in(lines, {done, lines.size()}));
  return merged;
}

}  // namespace

std::vector<MergeArea> merge_areas(std::string_view base, std::string_view ours,
                                   std::string_view theirs) {
  const auto lines = lines_of(base);
  Side our_side(lines, ours);
  Side their_side(lines, theirs);
  std::vector<MergeArea> areas;
  while (our_side.upcoming() != nullptr || their_side.upcoming() != nullptr) {
    auto area = first_area(our_side.upcoming(), their_side.upcoming());
    const auto our_begin = our_side.place_of(area.begin);
    const auto their_begin = their_side.place_of(area.begin);
    while (our_side.absorb(area) || their_side.absorb(area)) continue;
    areas.push_back({area, lines_in(lines, area), our_side.text(our_begin, area),
                     their_side.text(their_begin, area), their_begin});
  }
  return areas;
}

Result<std::string> merge_texts(std::string_view base, std::string_view ours,
                                std::string_view theirs, OnCollision on_collision) {
  if (ours == base || ours == theirs) return std::string(theirs);
  if (theirs == base) return std::string(ours);
  if (is_binary(base) || is_binary(ours) || is_binary(theirs)) {
    if (on_collision == OnCollision::TakeOurs) return std::string(ours);
    return fail(Errc::Exists, "both changed it, and it is a binary file");
  }
  // A side that converted every line end has made one change, not one on each line.
  if (const auto crlf = uses_crlf(base);
      crlf && (uses_crlf(ours) == !*crlf || uses_crlf(theirs) == !*crlf)) {
    return merge_lines(with_line_ends(base, !*crlf), with_line_ends(ours, !*crlf),
                       with_line_ends(theirs, !*crlf), on_collision);
  }
  return merge_lines(base, ours, theirs, on_collision);
}

std::string with_line_ends(std::string_view text, bool crlf) {
  if (!crlf && text.find('\r') == std::string_view::npos) return std::string(text);
  std::string converted;
  for (auto line : lines_of(text)) {
    const bool ended = line.ends_with('\n');
    if (ended) line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
    converted += line;
    if (ended) converted += crlf ? "\r\n" : "\n";
  }
  return converted;
}

}  // namespace palms::textdiff
