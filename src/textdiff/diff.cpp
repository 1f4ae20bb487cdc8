#include "textdiff/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>

namespace palms::textdiff {
namespace {

using Symbols = std::vector<std::uint32_t>;
using Items = std::span<const std::uint32_t>;

constexpr std::ptrdiff_t most_differences = 600;
constexpr std::ptrdiff_t most_diff_steps = 20'000'000;
constexpr std::size_t context_lines = 3;

// Myers' search. Row d holds, for every second diagonal from -d to d, how far along the old text
// a path with d differences gets.
using Frontiers = std::vector<std::vector<std::ptrdiff_t>>;

bool came_by_adding(const std::vector<std::ptrdiff_t>& previous, std::size_t slot) {
  return slot == 0 || (slot < previous.size() && previous[slot - 1] < previous[slot]);
}

std::optional<Frontiers> search_paths(Items from, Items to, std::ptrdiff_t& steps) {
  Frontiers rows;
  for (std::ptrdiff_t cost = 0; cost <= most_differences && steps > 0; ++cost) {
    std::vector<std::ptrdiff_t> row;
    for (std::ptrdiff_t diagonal = -cost; diagonal <= cost; diagonal += 2) {
      const auto slot = row.size();
      std::ptrdiff_t x = 0;
      if (cost > 0)
        x = came_by_adding(rows.back(), slot) ? rows.back()[slot] : rows.back()[slot - 1] + 1;
      auto y = x - diagonal;
      for (--steps; x < std::ssize(from) && y < std::ssize(to) && from[x] == to[y]; ++x, ++y)
        --steps;
      row.push_back(x);
      if (x < std::ssize(from) || y < std::ssize(to)) continue;
      rows.push_back(std::move(row));
      return rows;
    }
    rows.push_back(std::move(row));
  }
  return std::nullopt;
}

// One hunk for each line that the shortest path removes or adds.
void trace_path(const Frontiers& rows, const Hunk& area, std::vector<Hunk>& hunks) {
  const auto first = std::ssize(hunks);
  auto slot = rows.back().size() - 1;
  for (auto cost = rows.size() - 1; cost-- > 0;) {
    const bool added = came_by_adding(rows[cost], slot);
    if (!added) --slot;
    const auto along = static_cast<std::size_t>(rows[cost][slot]);
    const auto x = area.from.begin + along;
    const auto y = area.to.begin + along + cost - (2 * slot);
    hunks.push_back({{x, added ? x : x + 1}, {y, added ? y + 1 : y}});
  }
  std::reverse(hunks.begin() + first, hunks.end());
}

Hunk without_common_ends(Items from, Items to, Hunk area) {
  const auto both_left = [&] { return area.from.size() > 0 && area.to.size() > 0; };
  for (; both_left() && from[area.from.begin] == to[area.to.begin]; ++area.to.begin)
    ++area.from.begin;
  for (; both_left() && from[area.from.end - 1] == to[area.to.end - 1]; --area.to.end)
    --area.from.end;
  return area;
}

Items part_of(Items items, Range range) {
  return items.subspan(range.begin, range.size());
}

class Aligner {
 public:
  Aligner(const Lines& from, const Lines& to) : from_(numbered(from)), to_(numbered(to)) {}

  std::vector<Hunk> hunks() {
    if (!align({{0, from_.size()}, {0, to_.size()}})) align_between_anchors();
    return joined();
  }

 private:
  Symbols numbered(const Lines& lines) {
    Symbols symbols;
    for (const auto line : lines)
      symbols.push_back(numbers_.try_emplace(line, numbers_.size()).first->second);
    return symbols;
  }

  bool align(Hunk area) {
    area = without_common_ends(from_, to_, area);
    if (area.from.size() == 0 || area.to.size() == 0) {
      if (area.from.size() + area.to.size() > 0) found_.push_back(area);
      return true;
    }
    const auto rows = search_paths(part_of(from_, area.from), part_of(to_, area.to), steps_);
    if (rows) trace_path(*rows, area, found_);
    return rows.has_value();
  }

  // The longest series of lines that each text has just once, and in the same order.
  std::vector<Hunk> anchors() const {
    std::vector<std::size_t> in_from(numbers_.size());
    std::vector<std::size_t> in_to(numbers_.size());
    std::vector<std::size_t> place(numbers_.size());
    for (const auto symbol : from_) ++in_from[symbol];
    for (std::size_t y = 0; y < to_.size(); ++y) {
      ++in_to[to_[y]];
      place[to_[y]] = y;
    }
    std::vector<std::size_t> tails;  // of the best series of each length
    std::vector<std::size_t> before(from_.size());
    const auto place_of = [&](std::size_t x) { return place[from_[x]]; };
    for (std::size_t x = 0; x < from_.size(); ++x) {
      if (in_from[from_[x]] != 1 || in_to[from_[x]] != 1) continue;
      const auto tail = std::ranges::lower_bound(tails, place_of(x), {}, place_of);
      if (tail != tails.begin()) before[x] = *(tail - 1);
      *(tail == tails.end() ? tails.emplace(tail) : tail) = x;
    }
    std::vector<Hunk> series(tails.size());
    for (auto left = tails.size(), x = left > 0 ? tails.back() : 0; left-- > 0; x = before[x])
      series[left] = {{x, x + 1}, {place_of(x), place_of(x) + 1}};
    return series;
  }

  void align_between_anchors() {
    steps_ = most_diff_steps;
    auto series = anchors();
    series.push_back({{from_.size(), from_.size()}, {to_.size(), to_.size()}});
    Hunk last;
    for (const auto& anchor : series) {
      const Hunk gap{{last.from.end, anchor.from.begin}, {last.to.end, anchor.to.begin}};
      if (!align(gap)) found_.push_back(without_common_ends(from_, to_, gap));
      last = anchor;
    }
  }

  // Among repeated lines a pure addition or removal could stand in several places. It takes the
  // last, so that two diffs agree on where the same change is.
  void slide_down(Hunk& hunk, std::size_t limit) const {
    if (hunk.from.size() > 0 && hunk.to.size() > 0) return;
    const bool added = hunk.from.size() == 0;
    const auto& symbols = added ? to_ : from_;
    const auto& range = added ? hunk.to : hunk.from;
    while (hunk.from.end < limit && symbols[range.begin] == symbols[range.end])
      hunk = {{hunk.from.begin + 1, hunk.from.end + 1}, {hunk.to.begin + 1, hunk.to.end + 1}};
  }

  std::vector<Hunk> joined() const {
    std::vector<Hunk> hunks;
    for (const auto& hunk : found_) {
      if (!hunks.empty()) slide_down(hunks.back(), hunk.from.begin);
      if (hunks.empty() || hunks.back().from.end != hunk.from.begin) {
        hunks.push_back(hunk);
      } else {
        hunks.back().from.end = hunk.from.end;
        hunks.back().to.end = hunk.to.end;
      }
    }
    if (!hunks.empty()) slide_down(hunks.back(), from_.size());
    return hunks;
  }

  std::unordered_map<std::string_view, std::uint32_t> numbers_;
  Symbols from_;
  Symbols to_;
  std::vector<Hunk> found_;
  std::ptrdiff_t steps_ = most_diff_steps;
};

void print_lines(std::string& out, char sign, const Lines& lines, Range range) {
  for (auto line = range.begin; line < range.end; ++line) {
    out.append(1, sign).append(lines[line]);
    if (!out.ends_with('\n')) out += "\n\\ No newline at end of file\n";
  }
}

void print_group(std::string& out, const Lines& from, const Lines& to,
                 std::span<const Hunk> group) {
  const auto lead = std::min(context_lines, group.front().from.begin);
  const auto tail = std::min(context_lines, from.size() - group.back().from.end);
  const auto place = [&](Range first, Range last) {
    const auto count = last.end - first.begin + lead + tail;
    return fmt::format("{},{}", first.begin - lead + (count > 0 ? 1 : 0), count);
  };
  out += fmt::format("@@ -{} +{} @@\n", place(group.front().from, group.back().from),
                     place(group.front().to, group.back().to));
  auto next = group.front().from.begin - lead;
  for (const auto& hunk : group) {
    print_lines(out, ' ', from, {next, hunk.from.begin});
    print_lines(out, '-', from, hunk.from);
    print_lines(out, '+', to, hunk.to);
    next = hunk.from.end;
  }
  print_lines(out, ' ', from, {next, next + tail});
}

}  // namespace

Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size()) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::string_view lines_in(const Lines& lines, Range range) {
  if (range.size() == 0) return {};
  const auto last = lines[range.end - 1];
  const char* begin = lines[range.begin].data();
  const char* end = last.data() + last.size();
  return {begin, end};
}

std::vector<Hunk> diff_lines(const Lines& from, const Lines& to) {
  // Only what lies between the common ends is hashed. Some lines of the end stay, for a hunk to
  // slide down along.
  constexpr std::ptrdiff_t sliding_room = 1000;
  const auto head = std::ranges::mismatch(from, to).in1 - from.begin();
  const auto common_tail =
      std::mismatch(from.rbegin(), from.rend() - head, to.rbegin(), to.rend() - head).first -
      from.rbegin();
  const auto tail = std::max<std::ptrdiff_t>(common_tail - sliding_room, 0);
  auto hunks =
      Aligner({from.begin() + head, from.end() - tail}, {to.begin() + head, to.end() - tail})
          .hunks();
  const auto shift = [&](Range range) {
    const auto by = static_cast<std::size_t>(head);
    return Range{range.begin + by, range.end + by};
  };
  for (auto& hunk : hunks) hunk = {shift(hunk.from), shift(hunk.to)};
  return hunks;
}

bool is_binary(std::string_view bytes) {
  return bytes.find('\0') != std::string_view::npos;
}

std::string unified_diff(std::string_view from, std::string_view to) {
  const auto old_lines = lines_of(from);
  const auto new_lines = lines_of(to);
  const auto hunks = diff_lines(old_lines, new_lines);
  std::string out;
  for (std::size_t first = 0, end = 1; first < hunks.size(); first = end++) {
    while (end < hunks.size() &&
           hunks[end].from.begin - hunks[end - 1].from.end <= 2 * context_lines)
      ++end;
    print_group(out, old_lines, new_lines, std::span(hunks).subspan(first, end - first));
  }
  return out;
}

}  // namespace palms::textdiff
