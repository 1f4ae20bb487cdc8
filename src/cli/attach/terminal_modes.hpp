// Follows the modes that a command's output sets in a terminal, so that they can be set for a
// person who comes late and undone for one who leaves early.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

namespace palms::cli {

class TerminalModes {
 public:
  // A sequence may be cut anywhere between two calls.
  void feed(std::string_view bytes);

  bool on_alternate_screen() const;
  // From a plain terminal to these modes, and back.
  std::string entering() const;
  std::string leaving() const;

 private:
  void take(std::string_view sequence);

  std::string unfinished_;
  std::set<int> switched_;  // the private modes that are not at their default
  bool keypad_ = false;
  bool cursor_shaped_ = false;
  bool other_keys_modified_ = false;
  std::size_t keyboard_levels_ = 0;  // pushed in the kitty protocol
};

}  // namespace palms::cli
