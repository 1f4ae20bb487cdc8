// ASCII character classes that, unlike <cctype>, ignore the locale and take any byte.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace palms::output {

constexpr bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}
constexpr bool is_upper(char byte) {
  return byte >= 'A' && byte <= 'Z';
}
constexpr bool is_lower(char byte) {
  return byte >= 'a' && byte <= 'z';
}
constexpr bool is_letter(char byte) {
  return is_upper(static_cast<char>(byte & ~0x20));
}
constexpr bool is_alphanumeric(char byte) {
  return is_letter(byte) || is_digit(byte);
}
constexpr bool is_blank(char byte) {
  return byte == ' ' || byte == '\t';
}

constexpr bool is_one_of(char byte, std::string_view bytes) {
  return std::ranges::find(bytes, byte) != bytes.end();
}

constexpr bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// The leading bytes of `text` that are all of one class.
[[gnu::always_inline]] constexpr std::string_view leading(std::string_view text,
                                                          bool (*in_class)(char)) {
  std::size_t size = 0;
  while (size < text.size() && in_class(text[size])) ++size;
  return text.substr(0, size);
}

}  // namespace palms::output
