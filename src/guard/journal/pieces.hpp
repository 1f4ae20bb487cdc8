// The pieces by which texts are compared, in their order, each as a hash.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace palms::guard {

using Pieces = std::vector<std::size_t>;
using Cut = Pieces (*)(std::string_view);

Pieces word_pieces(std::string_view text);
// Each word with the one after it.
Pieces word_pairs(std::string_view text);
// Lines that are not blank, without their layout.
Pieces line_pieces(std::string_view text);
// Runs of three characters, without layout and with it.
Pieces visible_triples(std::string_view text);
Pieces byte_triples(std::string_view text);

using Comparands = std::array<std::string_view, 3>;

// How often each piece occurs in each text.
using PieceCounts = std::unordered_map<std::size_t, std::array<std::int64_t, 3>>;
PieceCounts counts_by(Cut cut, const Comparands& texts);

// How many pieces only one of the two texts has.
std::int64_t distance_by(Cut cut, std::string_view one, std::string_view other);

}  // namespace palms::guard
