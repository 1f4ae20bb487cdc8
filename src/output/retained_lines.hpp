// Keeps, in bounded memory, the lines that a condensed output can be made from: the end of the
// output, and a snippet around lines that speak of trouble, however long ago they went by.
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

class RetainedLines {
 public:
  // Keeps enough of the end to fill an output of `max_bytes`.
  explicit RetainedLines(std::size_t max_bytes);

  // Adds whole lines.
  void add(std::string_view lines);
  // Considers a line that the next `add` will bring, `offset` bytes into its text.
  void consider(const NumberedLine& line, std::size_t offset);
  // The same, where its severity is known.
  void keep(const NumberedLine& line, std::size_t offset, LineSeverity severity);

  // The strongest severity among the lines considered.
  LineSeverity strongest() const { return strongest_; }

  // Both are in order, and valid until the next call. `last_number` is that of the last line added.
  std::vector<NumberedLine> ending(std::uint64_t last_number) const;
  std::vector<NumberedLine> all(std::uint64_t last_number) const;
  // The last line that is not blank.
  std::string_view latest() const;

 private:
  struct Snippet {
    std::uint64_t number = 0;  // of the line that it surrounds
    std::uint64_t offset = 0;  // of that line, among all decoded bytes
    // Copied only when `recent_` is about to lose them: most snippets of a flood never are.
    std::string before;
    std::string after;
  };

  // The first snippets of one rank, then the latest.
  struct Bucket {
    std::vector<Snippet> first;
    std::list<Snippet> latest;
  };

  struct RepeatCount {
    std::uint32_t fingerprint = 0;
    std::uint32_t count = 0;
  };

  bool is_fresh(std::string_view line);
  std::string_view text_before(const Snippet& snippet) const;
  std::string_view text_after(const Snippet& snippet) const;
  void forget_old_text();

  std::size_t ending_bytes_;
  std::size_t ending_lines_;
  std::string recent_;
  std::uint64_t recent_offset_ = 0;
  std::array<Bucket, 4> buckets_;
  std::vector<RepeatCount> repeats_;
  LineSeverity strongest_ = LineSeverity::None;
};

}  // namespace palms::output
