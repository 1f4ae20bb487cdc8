#include "cli/top/screen.hpp"

#include <fmt/format.h>

#include <utility>

#include "cli/console.hpp"

namespace palms::cli {

// Wrapping is off because terminals disagree on some characters' widths.
Screen::Screen() {
  (void)print("\033[?1049h\033[?25l\033[?7l");
}

Screen::~Screen() {
  (void)print("\033[?7h\033[?25h\033[?1049l");
}

Result<> Screen::draw(std::vector<std::string> rows) {
  std::string text;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i >= shown_.size() || rows[i] != shown_[i])
      text += fmt::format("\033[{};1H{}\033[K", i + 1, rows[i]);
  }
  shown_ = std::move(rows);
  return print(text);
}

void Screen::forget() {
  shown_.clear();
}

}  // namespace palms::cli
