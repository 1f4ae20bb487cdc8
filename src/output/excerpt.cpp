#include "output/excerpt.hpp"

#include <algorithm>
#include <iterator>
#include <string_view>
#include <utility>

#include "output/clip.hpp"

namespace palms::output {
namespace {

constexpr std::string_view gap_line = "…\n";

std::string label_of(std::uint64_t number) {
  return std::to_string(number) + ": ";
}

}  // namespace

Excerpt::Excerpt(std::size_t max_bytes, std::uint64_t last_number,
                 std::span<const std::uint64_t> blanks)
    : max_bytes_(max_bytes),
      last_number_(last_number),
      blanks_(blanks),
      size_(gap_bytes(0, last_number + 1)) {}

bool Excerpt::add(const NumberedLine& line, std::size_t width) {
  const std::size_t size = size_without_text(line.number);
  if (size - 1 + std::min(line.text.size(), width) > max_bytes_) return false;
  const auto& text = lines_[line.number] = clip_line(line.text, width);
  size_ = size + text.size();
  return true;
}

bool Excerpt::add_clipped_to_fit(const NumberedLine& line, std::size_t width) {
  constexpr std::size_t min_width = 16;
  const std::size_t room = max_bytes_ - std::min(max_bytes_, size_without_text(line.number) - 1);
  return add(line, std::min(width, std::max(room, min_width)));
}

std::string Excerpt::text() const {
  if (lines_.empty()) return {};
  std::string text;
  std::uint64_t above = 0;
  for (const auto& [number, line] : lines_) {
    if (gap_bytes(std::exchange(above, number), number) > 0) text += gap_line;
    text.append(label_of(number)).append(line).push_back('\n');
  }
  if (gap_bytes(above, last_number_ + 1) > 0) text += gap_line;
  text.pop_back();
  return text;
}

std::size_t Excerpt::gap_bytes(std::uint64_t above, std::uint64_t below) const {
  const auto blank =
      std::ranges::lower_bound(blanks_, below) - std::ranges::upper_bound(blanks_, above);
  return std::cmp_equal(below - above - 1, blank) ? 0 : gap_line.size();
}

// The size of the excerpt with line `number` on it, that line's own text aside.
std::size_t Excerpt::size_without_text(std::uint64_t number) const {
  const auto next = lines_.lower_bound(number);
  if (next != lines_.end() && next->first == number) return size_ - next->second.size();
  const std::uint64_t above = next == lines_.begin() ? 0 : std::prev(next)->first;
  const std::uint64_t below = next == lines_.end() ? last_number_ + 1 : next->first;
  return size_ + gap_bytes(above, number) + gap_bytes(number, below) - gap_bytes(above, below) +
         label_of(number).size() + 1;
}

}  // namespace palms::output
