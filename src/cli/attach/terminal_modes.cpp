#include "cli/attach/terminal_modes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.hpp"

namespace palms::cli {
namespace {

constexpr std::size_t longest_sequence = 128;

constexpr std::array screen_modes{47, 1047, 1049};
// Wrapping and the visible cursor.
constexpr std::array modes_set_by_default{7, 25};
// Cursor keys, reverse video, origin, the mouse, focus, pasting, held drawing and theme reports.
constexpr std::array modes_reset_by_default{1,    5,    6,    9,    1000, 1002, 1003, 1004,
                                            1005, 1006, 1015, 1016, 2004, 2026, 2031};

bool is_among(const auto& modes, int mode) {
  return std::ranges::find(modes, mode) != modes.end();
}

int parameter_of(std::string_view text, int otherwise) {
  std::from_chars(text.data(), text.data() + text.size(), otherwise);
  return otherwise;
}

std::string setting(int mode, bool switched) {
  return fmt::format("\033[?{}{}", mode,
                     switched == is_among(modes_set_by_default, mode) ? 'l' : 'h');
}

}  // namespace

void TerminalModes::feed(std::string_view bytes) {
  for (const char byte : bytes) {
    if (byte == '\033') {
      unfinished_ = byte;
    } else if (!unfinished_.empty()) {
      unfinished_ += byte;
      const bool ended = unfinished_.size() == 2 ? byte != '[' : byte >= '@';
      if (ended) take(std::string_view(unfinished_).substr(1));
      if (ended || unfinished_.size() > longest_sequence) unfinished_.clear();
    }
  }
}

void TerminalModes::take(std::string_view sequence) {
  const char command = sequence.back();
  if (sequence == "c") {
    *this = {};
  } else if (sequence == "=" || sequence == ">") {
    keypad_ = command == '=';
  } else if (sequence.ends_with(" q")) {
    cursor_shaped_ = parameter_of(sequence.substr(1), 0) != 0;
  } else if (sequence.starts_with("[>4") && command == 'm') {
    other_keys_modified_ = sequence == "[>4;1m" || sequence == "[>4;2m";
  } else if (sequence.starts_with("[>") && command == 'u') {
    ++keyboard_levels_;
  } else if (sequence.starts_with("[<") && command == 'u') {
    keyboard_levels_ -=
        std::min<std::size_t>(keyboard_levels_, parameter_of(sequence.substr(2), 1));
  } else if (sequence.starts_with("[?") && (command == 'h' || command == 'l')) {
    for (const auto text : split(sequence.substr(2), ';')) {
      const int mode = parameter_of(text, 0);
      const bool by_default = is_among(modes_set_by_default, mode);
      if (!by_default && !is_among(modes_reset_by_default, mode) && !is_among(screen_modes, mode))
        continue;
      switched_.erase(mode);
      if ((command == 'h') != by_default) switched_.insert(mode);
    }
  }
}

bool TerminalModes::on_alternate_screen() const {
  return std::ranges::any_of(screen_modes, [&](int mode) { return switched_.contains(mode); });
}

// A program that asks for a richer keyboard also understands the plain one.
std::string TerminalModes::entering() const {
  std::string text = keypad_ ? "\033=" : "";
  for (const int mode : switched_) text += setting(mode, true);
  return text;
}

std::string TerminalModes::leaving() const {
  // Setting the scrolling region moves the cursor, which is why that is saved around it.
  std::string text = "\0337\033[r\0338";
  if (keyboard_levels_ > 0) text += fmt::format("\033[<{}u", keyboard_levels_);
  for (const int mode : switched_) text += setting(mode, false);
  if (keypad_) text += "\033>";
  if (cursor_shaped_) text += "\033[0 q";
  if (other_keys_modified_) text += "\033[>4m";
  return text + "\033(B\033[0m";
}

}  // namespace palms::cli
