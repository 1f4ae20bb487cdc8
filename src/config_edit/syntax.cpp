#include "config_edit/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace palms::config_edit {

KeyPath operator/(KeyPath path, std::string_view key) {
  path.emplace_back(key);
  return path;
}

KeyPath parent_path(KeyPath path) {
  path.pop_back();
  return path;
}

bool is_within(const KeyPath& path, const KeyPath& outer) {
  return path.size() >= outer.size() && std::equal(outer.begin(), outer.end(), path.begin());
}

std::string dotted(const KeyPath& path) {
  return fmt::format("{}", fmt::join(path, "."));
}

std::size_t text_start(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.starts_with(mark) ? mark.size() : 0;
}

std::size_t line_start(std::string_view text, std::size_t at) {
  const auto end = text.substr(0, at).find_last_of("\r\n");
  return end == std::string_view::npos ? text_start(text) : end + 1;
}

std::string_view line_ending(std::string_view text) {
  const auto end = text.find_first_of("\r\n");
  if (end == std::string_view::npos || text[end] == '\n') return "\n";
  return text.substr(end).starts_with("\r\n") ? "\r\n" : "\r";
}

std::string place_in(std::string_view text, std::size_t at) {
  const auto before = text.substr(0, at);
  const auto line = before.substr(std::min(line_start(text, at), before.size()));
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  return fmt::format("line {}, column {}", std::ranges::count(before, line_ending(text).back()) + 1,
                     std::ranges::count_if(line, starts_character) + 1);
}

}  // namespace palms::config_edit
