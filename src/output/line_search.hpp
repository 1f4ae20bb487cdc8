// Finds the lines of a decoder's stream that match one pattern, however long they are.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "output/pattern.hpp"

namespace palms::output {

// Gets a line and its number, counted from 1. Returns whether it wants more.
using OnLine = std::function<bool(std::uint64_t number, std::string_view line)>;

class LineSearch {
 public:
  LineSearch(Pattern pattern, OnLine on_match)
      : pattern_(std::move(pattern)), on_match_(std::move(on_match)) {}

  // These follow the calls of a LineSink, and return whether more matches are wanted. Of a long
  // line, the part around the match is reported.
  bool search_lines(std::string_view lines, std::uint64_t first_number);
  void search_piece(std::string_view piece, bool starts_line);
  bool end_long_line(std::string_view last_piece, std::uint64_t number);

 private:
  void search(std::string_view piece, bool starts_line, bool ends_line);

  Pattern pattern_;
  OnLine on_match_;
  std::optional<std::string> long_match_;
};

}  // namespace palms::output
