// Fits text to a terminal. Nothing that comes out of here can move its cursor or change its state.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "cli/style.hpp"

namespace palms::cli {

// Printable text in which newlines and tabs stay. Unless it is empty, it ends with a newline.
std::string printable_lines(std::string_view bytes);

// These take printable text, and count a wide character as two columns.
std::size_t width_of(std::string_view text);
std::string fit(std::string_view text, std::size_t columns);  // ends with "…" when cut
std::string pad(std::string_view text, std::size_t columns);
std::vector<std::string> wrap(std::string_view text, std::size_t columns);

struct Column {
  std::string_view title;
  bool shrinks = false;  // may be cut to fit the terminal
};

struct Cell {
  std::string text;  // any bytes
  Tone tone = Tone::Plain;
};

// Each row has a cell for each column. A column whose cells are all empty is left out.
std::string render_table(const std::vector<Column>& columns, std::vector<std::vector<Cell>> rows,
                         const Style& style);

}  // namespace palms::cli
