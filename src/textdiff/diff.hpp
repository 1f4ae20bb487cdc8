// Compares texts line by line, in bounded time and memory.
//
// This is not left to git: a hook must judge an edit within milliseconds, also where there is no
// git, and git's merge refuses changes on adjacent lines.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace palms::textdiff {

// Each line has its line end, so that joining them gives the text back.
using Lines = std::vector<std::string_view>;
Lines lines_of(std::string_view text);

// From `begin` up to, but without, `end`.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

// `lines` came from lines_of.
std::string_view lines_in(const Lines& lines, Range range);

// The lines `from` of the old text became the lines `to` of the new one.
struct Hunk {
  Range from;
  Range to;
};

// In order, with an unchanged line between any two. Where texts differ too much to be aligned
// within the bound, a hunk is larger than it need be.
std::vector<Hunk> diff_lines(const Lines& from, const Lines& to);

bool is_binary(std::string_view bytes);

// The hunks as `diff -u` prints them, without the two lines that name the files.
std::string unified_diff(std::string_view from, std::string_view to);

}  // namespace palms::textdiff
