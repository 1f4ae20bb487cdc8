#include "cli/attach/line_editor.hpp"

#include <algorithm>
#include <utility>

#include "cli/keystrokes.hpp"
#include "cli/layout.hpp"

namespace palms::cli {
namespace {

constexpr std::size_t longest_typed_line = std::size_t{64} << 10;

}  // namespace

LineEditor::Effect LineEditor::press(std::string_view key) {
  if (key == "\r" || key == "\n") return {"\r\n", std::exchange(line_, {}) + "\n"};
  if (key == "\x04") {  // as in a terminal, Ctrl-D hands over a begun line and ends an empty one
    const bool eof = line_.empty();
    return {"", std::exchange(line_, {}), eof};
  }
  if (key == "\x7F" || key == "\b") return {erase_last()};
  if (key == "\x15") {  // Ctrl-U
    Effect effect;
    while (!line_.empty()) effect.echo += erase_last();
    return effect;
  }
  const bool control = static_cast<unsigned char>(key.front()) < ' ' && key != "\t";
  if (control || line_.size() >= longest_typed_line) return {};
  line_ += key;
  return {printable(key)};
}

std::string LineEditor::erase_last() {
  if (line_.empty()) return {};
  constexpr std::size_t longest_character = 4;
  const auto ending = line_.substr(line_.size() - std::min(line_.size(), longest_character));
  const auto last = split_keys(ending).back();
  line_.resize(line_.size() - last.size());
  std::string echo;
  for (auto width = width_of(printable(last)); width > 0; --width) echo += "\b \b";
  return echo;
}

}  // namespace palms::cli
