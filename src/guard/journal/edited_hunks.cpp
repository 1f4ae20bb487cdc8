#include "guard/journal/edited_hunks.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <span>
#include <unordered_set>

#include "base/text.hpp"

namespace palms::guard {
namespace {

// Past this, one revision recognises only a hunk that is exactly as it was before its edit.
constexpr std::size_t most_judged_bytes = std::size_t{8} << 20;

bool overlap(textdiff::Range one, textdiff::Range other) {
  return (one.begin < other.end && other.begin < one.end) || one == other;
}

textdiff::Lines without_crlf(textdiff::Lines lines) {
  for (auto& line : lines) {
    if (line.ends_with('\n')) line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
  }
  return lines;
}

}  // namespace

// A writer that converts the line ends has not thereby changed every hunk.
Revision::Revision(std::string_view from, std::string_view to)
    : from_(textdiff::lines_of(from)),
      to_(textdiff::lines_of(to)),
      hunks_(textdiff::diff_lines(without_crlf(from_), without_crlf(to_))) {
  if (hunks_.empty() && from != to) hunks_ = textdiff::diff_lines(from_, to_);
}

// `lines` with the changes that overlap them, and what became of all that.
textdiff::Hunk Revision::reach(textdiff::Range lines, bool with_neighbours) const {
  const auto meets = [&](const textdiff::Hunk& hunk) {
    return overlap(hunk.from, lines) ||
           (with_neighbours && (hunk.from.end == lines.begin || hunk.from.begin == lines.end));
  };
  auto next = std::ranges::partition_point(hunks_, [&](const textdiff::Hunk& hunk) {
    return hunk.from.end <= lines.begin && !meets(hunk);
  });
  const auto moved = [&](std::size_t line) {
    return next == hunks_.begin() ? line : line - (next - 1)->from.end + (next - 1)->to.end;
  };
  textdiff::Hunk area{lines, {}};
  if (next != hunks_.end() && meets(*next))
    area.from.begin = std::min(lines.begin, next->from.begin);
  area.to.begin = moved(area.from.begin);
  for (; next != hunks_.end() && meets(*next); ++next)
    area.from.end = std::max(lines.end, next->from.end);
  area.to.end = moved(area.from.end);
  return area;
}

// Lines that the edit has too could as well have been aligned with those, and the change that
// undoes it may then be found beyond them.
textdiff::Range Revision::with_look_alikes(textdiff::Range lines, const EditedHunk& mark) const {
  std::unordered_set<std::string_view> own{""};
  for (const auto line : textdiff::lines_of(mark.before)) own.insert(trim(line));
  for (auto line = mark.lines.begin; line < mark.lines.end; ++line) own.insert(trim(from_[line]));
  while (lines.begin > 0 && own.contains(trim(from_[lines.begin - 1]))) --lines.begin;
  while (lines.end < from_.size() && own.contains(trim(from_[lines.end]))) ++lines.end;
  return lines;
}

// `marks` are in order. Those that lie outside `area`, or in an earlier one, stay as they are.
std::string Revision::undone(const std::vector<const EditedHunk*>& marks,
                             textdiff::Range area) const {
  std::string text;
  auto line = area.begin;
  for (const auto* mark : marks) {
    if (mark->lines.begin < line || mark->lines.end > area.end) continue;
    text.append(textdiff::lines_in(from_, {line, mark->lines.begin})).append(mark->before);
    line = mark->lines.end;
  }
  return text.append(textdiff::lines_in(from_, {line, area.end}));
}

std::vector<const EditedHunk*> Revision::marks_of(const Edit& edit,
                                                  const std::vector<EditedHunk>& all) const {
  std::vector<const EditedHunk*> own;
  for (const auto& mark : all) {
    if (mark.edit.base == edit.base && mark.lines.end <= from_.size()) own.push_back(&mark);
  }
  std::ranges::sort(own, {},
                    [](auto mark) { return std::pair(mark->lines.begin, mark->lines.end); });
  return own;
}

// How many more of this line the new version has, indentation aside.
int Revision::gain_of(std::string_view line) {
  if (gained_.empty()) {
    for (const auto added : to_) ++gained_[trim(added)];
    for (const auto removed : from_) --gained_[trim(removed)];
  }
  const auto found = gained_.find(trim(line));
  return found == gained_.end() ? 0 : found->second;
}

bool Revision::is_move(const textdiff::Hunk& hunk) {
  const auto same_count = [&](const textdiff::Lines& lines, textdiff::Range range) {
    return std::ranges::all_of(std::span(lines).subspan(range.begin, range.size()),
                               [&](auto line) { return trim(line).empty() || gain_of(line) == 0; });
  };
  return same_count(from_, hunk.from) && same_count(to_, hunk.to);
}

// As by a tool that sorts imports: the file still has each line that the edit added, and has not
// got back any that it removed.
bool Revision::was_only_moved(const EditedHunk& mark) {
  std::map<std::string_view, int> added;
  for (auto line = mark.lines.begin; line < mark.lines.end; ++line) ++added[trim(from_[line])];
  for (const auto line : textdiff::lines_of(mark.before)) --added[trim(line)];
  std::erase_if(added, [](const auto& line) { return line.first.empty() || line.second == 0; });
  const auto stands = [&](const auto& line) { return gain_of(line.first) * line.second >= 0; };
  const auto is_new = [](const auto& line) { return line.second > 0; };
  return std::ranges::any_of(added, is_new) && std::ranges::all_of(added, stands);
}

// A move is two hunks, and the step back need not be the same two: of lines that changed places,
// either can be said to have moved. So all of an edit's moves are judged together.
bool Revision::moves_back(const Edit& edit, const std::vector<EditedHunk>& all) {
  const auto [known, is_new] = moved_back_.try_emplace(edit.base);
  if (!is_new || judged_bytes_ > most_judged_bytes) return known->second;
  auto moves = marks_of(edit, all);
  std::erase_if(moves, [](const EditedHunk* mark) { return !mark->moves; });
  const auto is_back_in = [&](const textdiff::Hunk& area) {
    const auto before = undone(moves, area.from);
    judged_bytes_ += before.size();
    return has_old_order(textdiff::lines_in(to_, area.to), before,
                         textdiff::lines_in(from_, area.from));
  };
  // The area may miss where a line went, and the whole file may have gained a copy of it.
  known->second = is_back_in(reach({moves.front()->lines.begin, moves.back()->lines.end}, true)) ||
                  is_back_in({{0, from_.size()}, {0, to_.size()}});
  return known->second;
}

// An edit is taken whole here: each half of a move changes words, where both together may not.
bool Revision::only_reformats(const Edit& edit, const std::vector<EditedHunk>& all) {
  if (!whole_)
    whole_.emplace(textdiff::lines_in(from_, {0, from_.size()}),
                   textdiff::lines_in(to_, {0, to_.size()}));
  const auto [known, is_new] = reformatted_.try_emplace(edit.base);
  if (!is_new || !whole_->is_slight() || judged_bytes_ > most_judged_bytes) return known->second;
  const auto own = marks_of(edit, all);
  const textdiff::Range area{own.front()->lines.begin, own.back()->lines.end};
  const auto before = undone(own, area);
  judged_bytes_ += before.size();
  known->second = whole_->keeps(before, textdiff::lines_in(from_, area));
  return known->second;
}

Nearness Revision::judge_within(textdiff::Hunk area, const EditedHunk& mark) {
  const auto later = textdiff::lines_in(to_, area.to);
  const auto after = textdiff::lines_in(from_, area.from);
  if (later == after) return {};
  const auto before = undone({&mark}, area.from);
  judged_bytes_ += later.size() + after.size() + before.size();
  if (judged_bytes_ > most_judged_bytes)
    return {later == before ? NearerTo::Before : NearerTo::Neither};
  return nearness_of(later, before, after);
}

Nearness Revision::judge(const EditedHunk& mark, const std::vector<EditedHunk>& all) {
  if (mark.lines.end > from_.size() || hunks_.empty()) return {};
  if (only_reformats(mark.edit, all)) return {};
  if (mark.moves && moves_back(mark.edit, all)) return {NearerTo::Before};
  const auto area = reach(mark.lines, true);
  auto nearness = judge_within(area, mark);
  if (const auto wide = reach(with_look_alikes(area.from, mark), true);
      nearness.side != NearerTo::Before && wide.from != area.from) {
    if (const auto further = judge_within(wide, mark); further.side == NearerTo::Before)
      nearness = further;
  }
  if (nearness.side != NearerTo::Before &&
      whole_->brings_back(mark.before, textdiff::lines_in(from_, mark.lines)))
    return {NearerTo::BeforeElsewhere};
  // An edit that itself moved lines is undone by just such a move.
  const bool differs = nearness.side != NearerTo::After || nearness.erased;
  const bool moved = differs && !mark.moves && was_only_moved(mark);
  return moved ? Nearness() : nearness;
}

std::optional<EditedHunk> Revision::carry(const EditedHunk& mark) const {
  if (mark.lines.end > from_.size()) return std::nullopt;
  const auto area = reach(mark.lines, false);
  EditedHunk carried{area.to, undone({&mark}, area.from), mark.edit, mark.moves};
  if (carried.before == textdiff::lines_in(to_, area.to)) return std::nullopt;
  return carried;
}

std::vector<EditedHunk> Revision::carry(const std::vector<EditedHunk>& marks) const {
  std::vector<EditedHunk> all;
  for (const auto& mark : marks) {
    if (auto carried = carry(mark)) all.push_back(std::move(*carried));
  }
  return all;
}

std::vector<EditedHunk> Revision::marks(const Edit& edit, std::size_t limit) {
  std::vector<EditedHunk> found;
  for (const auto& hunk : hunks_) {
    if (found.size() == limit) break;
    found.push_back(
        {hunk.to, std::string(textdiff::lines_in(from_, hunk.from)), edit, is_move(hunk)});
  }
  return found;
}

const EditedHunk& first_lost(const std::vector<LostHunk>& lost) {
  const EditedHunk* first = nullptr;
  for (const auto& one : lost) {
    const bool outdone = std::ranges::any_of(lost, [&](const LostHunk& other) {
      return other.margin > one.margin && overlap(other.mark.lines, one.mark.lines);
    });
    if (!outdone && (first == nullptr || one.mark.edit.base < first->edit.base)) first = &one.mark;
  }
  return first != nullptr ? *first : lost.front().mark;
}

bool has_edit(std::string_view now, std::string_view base, std::string_view edited) {
  Revision since(edited, now);
  const auto marks = Revision(base, edited).marks({}, std::numeric_limits<std::size_t>::max());
  return std::ranges::all_of(marks, [&](const EditedHunk& mark) {
    const auto nearness = since.judge(mark, marks);
    return nearness.side == NearerTo::After && nearness.whole;
  });
}

}  // namespace palms::guard
