// Finds the lines of a decoder's stream that match one pattern, however long they are.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "output/decoder.hpp"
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

// Searches a decoder's lines for any number of patterns.
class LineSearches final : public LineSink {
 public:
  // Searches every line that is completed from now on, of which the first has `next_number`.
  // `on_match` must not call this object.
  void add(Pattern pattern, OnLine on_match, std::uint64_t next_number) {
    lines_ = next_number - 1;
    searches_.emplace_back(std::move(pattern), std::move(on_match));
  }

  std::uint64_t lines() const { return lines_; }

  void take_lines(std::string_view lines) override;
  void take_piece(std::string_view piece, bool starts_line) override;
  void take_long_line(std::string_view last_piece, std::string_view abridged) override;

 private:
  std::list<LineSearch> searches_;
  std::uint64_t lines_ = 0;  // counted only while there is a search
};

}  // namespace palms::output
