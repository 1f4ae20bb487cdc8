// Any five bytes hold a group of four that starts at an even position. So it is enough to look up
// every second group in a table of the keywords' first two, and the cost does not grow with the
// list.
#include "output/keywords.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "output/ascii.hpp"
#include "output/bytes.hpp"
#include "output/severity.hpp"

namespace palms::output {
namespace {

// Five to eight bytes each. A keyword starts where its word stops looking like common ones.
constexpr auto keywords = std::to_array<std::string_view>({
    "error",    "err! ",    "faile",    "failu",    "faili",    "fail ",    "fail:",    "fail\t",
    "fail]",    "fail\n",   "fatal",    "panic",    "xception", "aceback",  "warning",  "warn ",
    "warn]",    "denied",   "refused",  "t found",  "o such ",  "ndefined", "annot ",   "nable to",
    "uld not",  "uldn't",   "can't",    "med out",  "abort",    " fault",   "segfault", "e dumped",
    "killed",   "f memory", "o space",  "not ok",   "critical", "crash",    "ssertion", "nresolve",
    "nvalid ",  "xpected",  "nitizer:", "o rule t", ": *** ",   "onflict ", "nate cal", "ble free",
    "smashing", "l instru", "iple def", "y in use", "nreachab", "t recogn", "nbound v", "o module",
    " ✗ ",      " ✖ ",      " ✕ ",      " ✘ ",      " ● ",      " [-] ",
});

constexpr int slot_bits = 15;
constexpr std::uint16_t slot_factor = 0x5E3B;
constexpr std::uint16_t fold_pair = 0x2020;  // sets the bit that makes a letter lower case
constexpr std::size_t keyword_groups = 8;

using Pairs = std::uint16_t __attribute__((vector_size(16)));

// The slot of four bytes, given as two pairs: for one group, or for eight at once.
template <typename Pair>
constexpr Pair slot_of(Pair first, Pair second) {
  const auto mixed = static_cast<Pair>((first | fold_pair) * slot_factor);
  return static_cast<Pair>((mixed ^ (mixed >> 7) ^ (second | fold_pair)) * slot_factor) >>
         (16 - slot_bits);
}

// A keyword as eight bytes to compare: the bits that matter, and their values.
struct KeywordBits {
  std::uint64_t mask = 0;
  std::uint64_t value = 0;
};

constexpr auto keyword_bits = [] {
  std::array<KeywordBits, keywords.size()> all{};
  for (std::size_t i = 0; i < keywords.size(); ++i) {
    for (std::size_t at = 0; at < keywords[i].size(); ++at) {
      const auto byte = static_cast<unsigned char>(keywords[i][at]);
      const std::uint64_t mask = byte >= 'a' && byte <= 'z' ? 0xDF : 0xFF;
      all[i].mask |= mask << (8 * at);
      all[i].value |= (byte & mask) << (8 * at);
    }
  }
  return all;
}();

// Bit g of a slot says that a keyword whose index is g modulo 8 may be there.
constexpr auto keyword_slots = [] {
  std::array<std::uint8_t, std::size_t{1} << slot_bits> slots{};
  for (std::size_t i = 0; i < keywords.size(); ++i) {
    for (const auto four : {keyword_bits[i].value, keyword_bits[i].value >> 8}) {
      const auto slot = slot_of<std::uint16_t>(four & 0xFFFF, (four >> 16) & 0xFFFF);
      slots[slot] |= static_cast<std::uint8_t>(1U << (i % keyword_groups));
    }
  }
  return slots;
}();

bool starts_with_keyword(std::uint64_t eight, unsigned groups) {
  for (; groups != 0; groups &= groups - 1) {
    for (auto i = static_cast<std::size_t>(std::countr_zero(groups)); i < keywords.size();
         i += keyword_groups) {
      if ((eight & keyword_bits[i].mask) == keyword_bits[i].value) return true;
    }
  }
  return false;
}

constexpr std::size_t stride = sizeof(Pairs);
constexpr std::size_t stride_reads = stride + 8;

// The first keyword that begins within a stride of `at`, or `stride`.
[[gnu::always_inline]] inline std::size_t keyword_in_stride(const char* at) {
  const Pairs slots = slot_of(load<Pairs>(at + 1), load<Pairs>(at + 3));
  const auto groups = [&](std::size_t lane) -> unsigned { return keyword_slots[slots[lane]]; };
  if ((groups(0) | groups(1) | groups(2) | groups(3) | groups(4) | groups(5) | groups(6) |
       groups(7)) == 0) [[likely]] {
    return stride;
  }
  for (std::size_t i = 0; i < stride; ++i) {
    if (starts_with_keyword(load<std::uint64_t>(at + i), groups(i / 2))) return i;
  }
  return stride;
}

std::size_t next_keyword(std::string_view text, std::size_t from) {
  for (; from + stride_reads <= text.size(); from += stride) {
    if (const auto found = keyword_in_stride(&text[from]); found < stride) return from + found;
  }
  for (; from < text.size(); from += stride) {
    std::array<char, stride_reads> padded{};
    text.copy(padded.data(), padded.size(), from);
    if (const auto found = keyword_in_stride(padded.data()); found < stride) return from + found;
  }
  return std::string_view::npos;
}

// Build commands are full of -Werror, error.c and src/errors/.
bool names_file_or_flag(std::string_view text, std::size_t keyword) {
  if (!is_letter(text[keyword]) || is_upper(text[keyword])) return false;
  if (keyword > 0 && is_one_of(text[keyword - 1], "W_/-")) return true;
  const auto after = text.substr(keyword + leading(text.substr(keyword, 16), is_letter).size());
  return after.size() > 1 && is_one_of(after[0], "_/.") && is_alphanumeric(after[1]);
}

}  // namespace

std::size_t find_keyword(std::string_view text, std::size_t from) {
  std::size_t keyword = next_keyword(text, from);
  while (keyword != std::string_view::npos && names_file_or_flag(text, keyword))
    keyword = next_keyword(text, keyword + 1);
  return keyword;
}

std::size_t find_source_position(std::string_view text, std::size_t from) {
  constexpr std::size_t step = 2 * sizeof(Bytes);
  const auto before_number = [&](std::size_t at) {
    const auto bytes = load<Bytes>(&text[at]);
    return (bytes == ':') | (bytes == '(');
  };
  while (from < text.size()) {
    if (from + step <= text.size() &&
        !any_lane(before_number(from) | before_number(from + step / 2))) {
      from += step;
      continue;
    }
    for (const auto end = std::min(from + step, text.size()); from < end; ++from) {
      if ((text[from] != ':' && text[from] != '(') || from == 0 || from + 1 == text.size() ||
          !is_letter(text[from - 1]) || !is_digit(text[from + 1]))
        continue;
      const auto line = line_around(text, from);
      if (opens_with_position(line)) return from;
      from = offset_in(text, line) + line.size();
    }
  }
  return std::string_view::npos;
}

}  // namespace palms::output
