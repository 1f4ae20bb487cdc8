#include "cli/layout.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"

namespace palms::cli {
namespace {

constexpr std::size_t column_gap = 2;
constexpr std::size_t narrowest_column = 4;
constexpr std::size_t widest_column = 200;

struct Character {
  char32_t point;
  std::string_view bytes;

  // fmt knows which characters are wide, and shows it by how it pads them.
  std::size_t width() const {
    return point < 0x80 ? 1 : 2 - (fmt::formatted_size("{:2}", bytes) - bytes.size());
  }
};

Character take_character(std::string_view& text) {
  auto end = text.begin();
  const bool ascii = static_cast<unsigned char>(*end) < 0x80;
  const char32_t point = ascii ? static_cast<char32_t>(*end++) : utf8::next(end, text.end());
  const auto bytes = text.substr(0, end - text.begin());
  text.remove_prefix(bytes.size());
  return {point, bytes};
}

// Takes from the widest column that may shrink, until the table fits or none is left.
void shrink_to(std::size_t limit, const std::vector<Column>& columns,
               std::vector<std::size_t>& widths) {
  auto total =
      std::accumulate(widths.begin(), widths.end(), std::size_t{0},
                      [](auto sum, auto one) { return one == 0 ? sum : sum + one + column_gap; });
  for (; total > limit + column_gap; --total) {
    std::size_t* widest = nullptr;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const auto to_beat = widest == nullptr ? narrowest_column : *widest;
      if (columns[i].shrinks && widths[i] > to_beat) widest = &widths[i];
    }
    if (widest == nullptr) return;
    --*widest;
  }
}

std::string render_row(const std::vector<Cell>& row, const std::vector<std::size_t>& widths,
                       const Style& style) {
  std::string line;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (widths[i] == 0) continue;
    const auto text = fit(row[i].text, widths[i]);
    line += style.paint(row[i].tone, text);
    line.append(widths[i] - width_of(text) + column_gap, ' ');
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line + "\n";
}

}  // namespace

std::string printable_lines(std::string_view bytes) {
  auto text = printable(bytes, "\n\t");
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  return text;
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += take_character(text).width();
  return width;
}

std::string fit(std::string_view text, std::size_t columns) {
  if (width_of(text) <= columns) return std::string(text);
  if (columns == 0) return {};
  std::string cut;
  for (std::size_t used = 0;;) {
    const auto character = take_character(text);
    used += character.width();
    if (used >= columns) return cut + "…";
    cut += character.bytes;
  }
}

std::string pad(std::string_view text, std::size_t columns) {
  return fmt::format("{:{}}", text, columns);
}

std::vector<std::string> wrap(std::string_view text, std::size_t columns) {
  std::vector<std::string> lines(1);
  for (const auto word : split(text, ' ')) {
    if (!lines.back().empty() && width_of(lines.back()) + 1 + width_of(word) > columns) {
      lines.emplace_back();
    }
    lines.back().append(lines.back().empty() ? "" : " ").append(word);
  }
  return lines;
}

std::string render_table(const std::vector<Column>& columns, std::vector<std::vector<Cell>> rows,
                         const Style& style) {
  std::vector<std::size_t> widths(columns.size());
  std::vector<Cell> header;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (auto& row : rows) {
      row[i].text = fit(printable(row[i].text), widest_column);
      widths[i] = std::max(widths[i], width_of(row[i].text));
    }
    if (widths[i] > 0) widths[i] = std::max(widths[i], columns[i].title.size());
    header.push_back({std::string(columns[i].title), Tone::Faint});
  }
  if (style.columns) shrink_to(*style.columns, columns, widths);
  auto table = render_row(header, widths, style);
  for (const auto& row : rows) table += render_row(row, widths, style);
  return table;
}

}  // namespace palms::cli
