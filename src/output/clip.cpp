#include "output/clip.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "output/bytes.hpp"
#include "output/keywords.hpp"

namespace palms::output {
namespace {

constexpr std::string_view cut_mark = "…";
constexpr std::size_t min_bytes_for_two_parts = 32;

}  // namespace

std::string clip_around(std::string_view line, std::size_t position, std::size_t max_bytes) {
  if (line.size() <= max_bytes || position <= max_bytes / 4 ||
      max_bytes < min_bytes_for_two_parts) {
    return clip(line, max_bytes);
  }
  const std::size_t room = max_bytes - cut_mark.size();
  std::size_t start = std::min(position - max_bytes / 4, line.size() - room);
  while (start < line.size() && continues_character(line[start])) ++start;
  return std::string(cut_mark) + clip(line.substr(start), room);
}

std::string clip_line(std::string_view line, std::size_t max_bytes) {
  if (line.size() <= max_bytes || max_bytes < min_bytes_for_two_parts) return clip(line, max_bytes);
  const std::size_t keyword = find_keyword(line);
  const bool far = keyword != std::string_view::npos && keyword > max_bytes / 2;
  const std::size_t start = character_start(line, far ? max_bytes / 4 : max_bytes * 3 / 4);
  const std::size_t focus = far ? keyword : line.size();
  return std::string(line.substr(0, start)) +
         clip_around(line.substr(start), focus - start, max_bytes - start);
}

}  // namespace palms::output
