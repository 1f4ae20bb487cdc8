// A choice of numbered lines that is never larger than its budget when it is written out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "output/retained_lines.hpp"

namespace palms::output {

// Each line is written as "NUMBER: text", and "…" stands on a line of its own for lines left out.
class Excerpt {
 public:
  // `blanks` are the numbers of lines whose absence needs no mark, in order.
  Excerpt(std::size_t max_bytes, std::uint64_t last_number,
          std::span<const std::uint64_t> blanks = {});

  // Adds the line, or replaces it, clipped to `width` bytes. False when that does not fit.
  bool add(const NumberedLine& line, std::size_t width);
  // The same, clipped further until it fits. False when next to nothing of it would be left.
  bool add_clipped_to_fit(const NumberedLine& line, std::size_t width);

  bool empty() const { return lines_.empty(); }
  std::string text() const;

 private:
  std::size_t gap_bytes(std::uint64_t above, std::uint64_t below) const;
  std::size_t size_without_text(std::uint64_t number) const;

  std::size_t max_bytes_;
  std::uint64_t last_number_;
  std::span<const std::uint64_t> blanks_;
  std::map<std::uint64_t, std::string> lines_;
  std::size_t size_;  // with a newline after the last line, which is not written
};

}  // namespace palms::output
