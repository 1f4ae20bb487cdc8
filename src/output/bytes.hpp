// Searches that look at 16 bytes at a time. They use the compiler's vector types, which become
// SSE2 on x86-64 and NEON on arm64.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace palms::output {

static_assert(std::endian::native == std::endian::little);

using Bytes = signed char __attribute__((vector_size(16)));
using Halves = std::array<std::uint64_t, 2>;  // the same 16 bytes

// Reads a value from memory of any alignment.
template <typename Value>
Value load(const char* from) {
  Value value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

inline bool any_lane(Bytes mask) {
  const auto halves = std::bit_cast<Halves>(mask);
  return (halves[0] | halves[1]) != 0;
}

std::size_t count_newlines(std::string_view text);

// How many leading bytes are printable ASCII, tabs or newlines: text that decodes to itself.
std::size_t plain_prefix(std::string_view text);
// The same, but a newline ends it too.
std::size_t plain_run(std::string_view text);

constexpr std::size_t plain_word_bytes = 4;
// Where the first plain_run of that many bytes starts, or a shorter one that ends the text; else
// the end of the first line.
std::size_t find_plain_word(std::string_view text);

// Like string_view::find, but quick also where the needle's first byte is common.
std::size_t find_bytes(std::string_view text, std::string_view needle, std::size_t from = 0);

// Never false where `text` holds `needle` in any case of ASCII, and seldom true otherwise.
bool may_hold_in_any_case(std::string_view text, std::string_view needle);

// The line that holds the byte at `position`, without its newline.
std::string_view line_around(std::string_view text, std::size_t position);

// Where `part`, a view into `text`, begins.
inline std::size_t offset_in(std::string_view text, std::string_view part) {
  return static_cast<std::size_t>(part.data() - text.data());
}

inline bool continues_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

// The start of the UTF-8 character that holds the byte at `position`.
inline std::size_t character_start(std::string_view text, std::size_t position) {
  while (position > 0 && position < text.size() && continues_character(text[position])) --position;
  return position;
}

}  // namespace palms::output
