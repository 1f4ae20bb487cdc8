// Finds secrets that nobody has named, by what stands before them: a token's prefix, a secret's
// name, the user in a URL, the head of a private key. That part stays readable.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace palms::output {

struct Span {
  std::size_t start = 0;
  std::size_t end = 0;
  std::size_t found_from = 0;  // a search from here finds it again

  auto operator<=>(const Span&) const = default;
};

// No rule looks further back than this.
constexpr std::size_t shape_context_bytes = 96;

struct ShapeMatches {
  std::vector<Span> secrets;  // in no order, and they may overlap
  std::size_t undecided = 0;  // more text may show that a secret starts here or later
  std::size_t resume = 0;     // where to search again once there is more
};

// Searches from `from` on. Unless the text has `ended`, more of it may follow.
ShapeMatches find_shapes(std::string_view text, std::size_t from, bool ended);

// Those of a whole text.
std::vector<std::string_view> secrets_by_shape(std::string_view text);

}  // namespace palms::output
