// Keeps, in bounded memory, the lines that a condensed output can be made from: the end of the
// output, and a passage around lines that speak of trouble, however long ago they went by.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "output/severity.hpp"

namespace palms::output {

struct NumberedLine {
  std::uint64_t number = 0;
  std::string_view text;
  bool blamed = false;
};

class Evidence {
 public:
  // Keeps enough of the end to fill an output of `max_bytes`.
  explicit Evidence(std::size_t max_bytes);

  // Adds whole lines.
  void add(std::string_view lines);
  // Considers a line that the next `add` will bring, `offset` bytes into its text.
  void consider(const NumberedLine& line, std::size_t offset);
  // The same, where its sign is known.
  void keep(const NumberedLine& line, std::size_t offset, LineSeverity sign);

  // The strongest sign among the lines considered.
  LineSeverity strongest() const { return strongest_; }

  // Both are in order, and valid until the next call. `last_number` is that of the last line added.
  std::vector<NumberedLine> ending(std::uint64_t last_number) const;
  std::vector<NumberedLine> all(std::uint64_t last_number) const;
  // The last line that is not blank.
  std::string_view latest() const;

 private:
  struct Passage {
    std::uint64_t number = 0;  // of the line that it surrounds
    std::uint64_t offset = 0;  // of that line, among all decoded bytes
    // Copied only when `recent_` is about to lose them: most passages of a flood never are.
    std::string before;
    std::string onward;
  };

  // The first passages of one rank, then the latest.
  struct Shelf {
    std::vector<Passage> first;
    std::list<Passage> latest;
  };

  struct ShapeCount {
    std::uint32_t shape = 0;
    std::uint32_t count = 0;
  };

  bool is_fresh(std::string_view line);
  std::string_view text_before(const Passage& passage) const;
  std::string_view text_onward(const Passage& passage) const;
  void forget_old_text();

  std::size_t ending_bytes_;
  std::size_t ending_lines_;
  std::string recent_;
  std::uint64_t recent_offset_ = 0;
  std::array<Shelf, 4> shelves_;
  std::vector<ShapeCount> shapes_;
  LineSeverity strongest_ = LineSeverity::None;
};

}  // namespace palms::output
