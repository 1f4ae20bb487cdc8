#include "output/evidence.hpp"

#include <algorithm>

#include "output/bytes.hpp"
#include "output/clip.hpp"

namespace palms::output {
namespace {

constexpr std::size_t min_ending_bytes = std::size_t{128} << 10;
constexpr std::size_t min_ending_lines = 2000;
constexpr std::size_t max_ending_lines = 50000;
constexpr std::size_t bytes_before = 1536;
constexpr std::size_t bytes_onward = 4096;
constexpr std::size_t lines_before = 15;
constexpr std::size_t lines_onward = 45;
constexpr std::size_t first_passages = 32;
// By shelf. A build may warn on and on, and the few latest warnings seldom need to be copied.
constexpr std::array<std::size_t, 4> latest_passages{96, 96, 16, 0};
constexpr std::size_t shape_slots = 4096;
constexpr std::uint32_t passages_per_shape = 3;

std::size_t shelf_for(LineSeverity sign) {
  if (sign == LineSeverity::Blamed) return 3;
  if (sign >= LineSeverity::Failure) return 0;
  return sign >= LineSeverity::Trouble ? 1 : 2;
}

// Appends the last `most` of `lines`, of which the very last has `number`.
void append_last(std::vector<NumberedLine>& to, std::string_view lines, std::uint64_t number,
                 std::size_t most) {
  const std::size_t start = to.size();
  for (; most > 0 && !lines.empty(); --most) {
    const auto line = line_around(lines, lines.size() - 1);
    to.push_back({number--, line});
    lines.remove_suffix(line.size() + 1);
  }
  std::reverse(to.begin() + static_cast<std::ptrdiff_t>(start), to.end());
}

void append_first(std::vector<NumberedLine>& to, std::string_view lines, std::uint64_t number,
                  std::size_t most) {
  for (; most > 0 && !lines.empty(); --most) {
    to.push_back({number++, line_around(lines, 0)});
    lines.remove_prefix(to.back().text.size() + 1);
  }
}

// The whole lines within the last `size` bytes of `lines`.
std::string_view last_lines(std::string_view lines, std::size_t size) {
  return lines.size() <= size ? lines : lines.substr(lines.find('\n', lines.size() - size - 1) + 1);
}

}  // namespace

Evidence::Evidence(std::size_t max_bytes)
    : ending_bytes_(std::max(min_ending_bytes, max_bytes)),
      ending_lines_(std::clamp(max_bytes / 4, min_ending_lines, max_ending_lines)) {}

void Evidence::add(std::string_view lines) {
  recent_ += lines;
  if (recent_.size() > ending_bytes_ + 2 * min_ending_bytes) forget_old_text();
}

void Evidence::consider(const NumberedLine& line, std::size_t offset) {
  if (is_fresh(line.text)) keep(line, offset, severity_of(line.text));
}

void Evidence::keep(const NumberedLine& line, std::size_t offset, LineSeverity sign) {
  strongest_ = std::max(strongest_, sign);
  if (sign < LineSeverity::Warning) return;
  Shelf& shelf = shelves_[shelf_for(sign)];
  Passage passage{line.number, recent_offset_ + recent_.size() + offset};
  if (!shelf.first.empty()) {
    const Passage& last = shelf.latest.empty() ? shelf.first.back() : shelf.latest.back();
    const bool covered = passage.number - last.number < lines_onward / 2 &&
                         passage.offset + line.text.size() - last.offset < bytes_onward / 2;
    if (covered) return;
  }
  if (line.text.size() >= bytes_onward) passage.onward = clip_line(line.text, bytes_onward) + '\n';
  if (shelf.first.size() < first_passages) {
    shelf.first.push_back(passage);
    return;
  }
  shelf.latest.push_back(passage);
  if (shelf.latest.size() > latest_passages[shelf_for(sign)]) shelf.latest.pop_front();
}

// A message that repeats all day must not push out the one that came once.
bool Evidence::is_fresh(std::string_view line) {
  if (shapes_.empty()) shapes_.resize(shape_slots);
  const std::uint64_t shape = shape_of(line);
  ShapeCount& slot = shapes_[(shape >> 32) % shape_slots];
  if (slot.shape != static_cast<std::uint32_t>(shape))
    slot = {static_cast<std::uint32_t>(shape), 0};
  if (slot.count == passages_per_shape) return false;
  ++slot.count;
  return true;
}

std::vector<NumberedLine> Evidence::ending(std::uint64_t last_number) const {
  std::vector<NumberedLine> lines;
  append_last(lines, last_lines(recent_, ending_bytes_), last_number, ending_lines_);
  return lines;
}

std::vector<NumberedLine> Evidence::all(std::uint64_t last_number) const {
  auto lines = ending(last_number);
  const std::uint64_t ending_start = last_number + 1 - lines.size();
  const auto append = [&](const Passage& passage) {
    if (passage.number >= ending_start + lines_before) return;
    append_last(lines, text_before(passage), passage.number - 1, lines_before);
    append_first(lines, text_onward(passage), passage.number, lines_onward);
  };
  for (const Shelf& shelf : shelves_) {
    std::ranges::for_each(shelf.first, append);
    std::ranges::for_each(shelf.latest, append);
  }
  // Of two copies of a line, the one that was not clipped comes first and stays.
  std::ranges::sort(lines, [](const NumberedLine& a, const NumberedLine& b) {
    return a.number != b.number ? a.number < b.number : a.text.size() > b.text.size();
  });
  lines.erase(std::ranges::unique(lines, {}, &NumberedLine::number).begin(), lines.end());
  return lines;
}

std::string_view Evidence::latest() const {
  const auto lines = last_lines(recent_, ending_bytes_);
  const auto last = lines.find_last_not_of(" \t\n");
  return last == std::string_view::npos ? "" : line_around(lines, last);
}

std::string_view Evidence::text_before(const Passage& passage) const {
  if (!passage.onward.empty()) return passage.before;
  return last_lines(std::string_view(recent_).substr(0, passage.offset - recent_offset_),
                    bytes_before);
}

std::string_view Evidence::text_onward(const Passage& passage) const {
  if (!passage.onward.empty()) return passage.onward;
  const auto text = std::string_view(recent_).substr(passage.offset - recent_offset_);
  return text.substr(0, text.rfind('\n', bytes_onward) + 1);
}

void Evidence::forget_old_text() {
  // The extra byte tells whether the ending starts with a whole line.
  const std::size_t lost = recent_.size() - ending_bytes_ - 1;
  const auto rescue = [&](Passage& passage) {
    if (!passage.onward.empty() || passage.offset > recent_offset_ + lost + bytes_before) return;
    passage.before = text_before(passage);
    passage.onward = text_onward(passage);
  };
  for (Shelf& shelf : shelves_) {
    std::ranges::for_each(shelf.first, rescue);
    std::ranges::for_each(shelf.latest, rescue);
  }
  recent_.erase(0, lost);
  recent_offset_ += lost;
}

}  // namespace palms::output
