#include "output/bytes.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace palms::output {
namespace {

constexpr std::size_t lanes = sizeof(Bytes);

// Bytes are signed here, so those past ASCII are below the space too.
Bytes special_lanes(Bytes bytes, signed char allowed) {
  return ((bytes < ' ') ^ ((bytes == '\t') | (bytes == allowed))) | (bytes == 0x7F);
}

std::size_t first_lane(std::uint64_t low, std::uint64_t high) {
  return static_cast<std::size_t>(low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high)) /
         8;
}

std::size_t plain_from(std::string_view text, std::size_t at, signed char allowed) {
  for (; at + lanes <= text.size(); at += lanes) {
    const auto [low, high] = std::bit_cast<Halves>(special_lanes(load<Bytes>(&text[at]), allowed));
    if ((low | high) != 0) return at + first_lane(low, high);
  }
  for (; at < text.size(); ++at) {
    const auto byte = static_cast<signed char>(text[at]);
    if (byte == 0x7F || (byte < ' ' && byte != '\t' && byte != allowed)) break;
  }
  return at;
}

// Compares bytes with the bits of `Ignored` set.
template <char Ignored>
std::size_t find_ignoring(std::string_view text, std::string_view needle, std::size_t from) {
  if (needle.empty()) return text.find(needle, from);
  const auto search = [&](std::string_view part) {
    const auto same = [](char a, char b) { return (a | Ignored) == (b | Ignored); };
    const auto found = std::search(part.begin(), part.end(), needle.begin(), needle.end(), same);
    return found == part.end() ? part.npos : from + static_cast<std::size_t>(found - part.begin());
  };
  const std::size_t last = needle.size() - 1;
  const auto spread = [&](std::size_t i) {
    return Bytes{} + static_cast<signed char>(needle[i] | Ignored);
  };
  const std::array wanted{spread(0), spread(last / 2), spread(last)};
  const auto candidates = [&](std::size_t at) {
    const auto in = [&](std::size_t i) { return load<Bytes>(&text[at + i]) | Ignored; };
    return (in(0) == wanted[0]) & (in(last / 2) == wanted[1]) & (in(last) == wanted[2]);
  };
  for (; from + last + 2 * lanes <= text.size(); from += 2 * lanes) {
    if (!any_lane(candidates(from) | candidates(from + lanes))) continue;
    if (const auto found = search(text.substr(from, last + 2 * lanes)); found != text.npos)
      return found;
  }
  return search(text.substr(std::min(from, text.size())));
}

}  // namespace

std::size_t count_newlines(std::string_view text) {
  constexpr std::size_t step = 4 * lanes;
  constexpr std::size_t steps_before_overflow = 31;
  std::size_t count = 0;
  while (text.size() >= step) {
    const std::size_t size = std::min(text.size() / step, steps_before_overflow) * step;
    Bytes sums{};
    for (std::size_t at = 0; at < size; at += step) {
      const auto in = [&](std::size_t i) { return load<Bytes>(&text[at + i * lanes]) == '\n'; };
      sums -= (in(0) + in(1)) + (in(2) + in(3));
    }
    for (std::size_t i = 0; i < lanes; ++i) count += static_cast<unsigned char>(sums[i]);
    text.remove_prefix(size);
  }
  return count + static_cast<std::size_t>(std::ranges::count(text, '\n'));
}

std::size_t plain_prefix(std::string_view text) {
  std::size_t at = 0;
  for (; at + 4 * lanes <= text.size(); at += 4 * lanes) {
    const auto in = [&](std::size_t i) {
      return special_lanes(load<Bytes>(&text[at + i * lanes]), '\n');
    };
    if (any_lane(in(0) | in(1) | in(2) | in(3))) break;
  }
  return plain_from(text, at, '\n');
}

std::size_t plain_run(std::string_view text) {
  return plain_from(text, 0, '\t');
}

std::size_t find_plain_word(std::string_view text) {
  std::size_t at = 0;
  for (; at + lanes + plain_word_bytes <= text.size(); at += lanes) {
    const auto in = [&](std::size_t i) { return special_lanes(load<Bytes>(&text[at + i]), '\t'); };
    const Bytes newlines = load<Bytes>(&text[at]) == '\n';
    const auto [low, high] = std::bit_cast<Halves>(~(in(0) | in(1) | in(2) | in(3)) | newlines);
    if ((low | high) != 0) return at + first_lane(low, high);
  }
  for (; at < text.size(); ++at) {
    const auto word = text.substr(at, plain_word_bytes);
    if (text[at] == '\n' || plain_run(word) == word.size()) break;
  }
  return at;
}

std::size_t find_bytes(std::string_view text, std::string_view needle, std::size_t from) {
  return find_ignoring<0>(text, needle, from);
}

bool may_hold_in_any_case(std::string_view text, std::string_view needle) {
  return find_ignoring<0x20>(text, needle, 0) != std::string_view::npos;
}

std::string_view line_around(std::string_view text, std::size_t position) {
  const std::size_t start = position == 0 ? 0 : text.rfind('\n', position - 1) + 1;
  return text.substr(start, text.find('\n', position) - start);
}

}  // namespace palms::output
