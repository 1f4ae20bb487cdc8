#include "output/bytes.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace palms::output {
namespace {

constexpr std::size_t lanes = sizeof(Bytes);

bool any_lane(Bytes mask) {
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(mask);
  return (halves[0] | halves[1]) != 0;
}

// Bytes are signed here, so those past ASCII are below the space too.
Bytes special_lanes(Bytes bytes, signed char allowed) {
  return ((bytes < ' ') ^ ((bytes == '\t') | (bytes == allowed))) | (bytes == 0x7F);
}

std::size_t plain_from(std::string_view text, std::size_t at, signed char allowed) {
  while (at + lanes <= text.size() && !any_lane(special_lanes(load<Bytes>(&text[at]), allowed))) {
    at += lanes;
  }
  for (; at < text.size(); ++at) {
    const auto byte = static_cast<signed char>(text[at]);
    if (byte == 0x7F || (byte < ' ' && byte != '\t' && byte != allowed)) break;
  }
  return at;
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

std::size_t find_bytes(std::string_view text, std::string_view needle, std::size_t from) {
  if (needle.size() < 2) return text.find(needle, from);
  const std::size_t last = needle.size() - 1;
  const Bytes first_byte = Bytes{} + static_cast<signed char>(needle[0]);
  const Bytes middle_byte = Bytes{} + static_cast<signed char>(needle[last / 2]);
  const Bytes last_byte = Bytes{} + static_cast<signed char>(needle[last]);
  const auto candidates = [&](std::size_t at) {
    return (load<Bytes>(&text[at]) == first_byte) & (load<Bytes>(&text[at + last]) == last_byte) &
           (load<Bytes>(&text[at + last / 2]) == middle_byte);
  };
  for (; from + last + 2 * lanes <= text.size(); from += 2 * lanes) {
    if (!any_lane(candidates(from) | candidates(from + lanes))) continue;
    const auto found = text.substr(from, last + 2 * lanes).find(needle);
    if (found != std::string_view::npos) return from + found;
  }
  return text.find(needle, from);
}

std::string_view line_around(std::string_view text, std::size_t position) {
  const std::size_t start = position == 0 ? 0 : text.rfind('\n', position - 1) + 1;
  return text.substr(start, text.find('\n', position) - start);
}

}  // namespace palms::output
