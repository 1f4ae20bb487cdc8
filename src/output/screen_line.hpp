// The line under a terminal's cursor: text that later output may still overwrite or erase. Its
// text is valid UTF-8 if all that is put into it is.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace palms::output {

class ScreenLine {
 public:
  // Without the blanks that a redraw put over longer text.
  std::string_view text() const;
  std::size_t size() const { return text_.size(); }
  bool at_start() const { return cursor_ == 0; }

  // Takes whole characters. Each counts as one column.
  void put(std::string_view characters);
  void go_to_start() { cursor_ = 0; }
  void go_left(std::size_t columns);
  void go_right(std::size_t columns);
  void save_cursor() { saved_cursor_ = cursor_; }
  void restore_cursor();
  void erase_from_cursor() { text_.resize(cursor_); }
  void erase_to_cursor() { keep_last(text_.size() - cursor_); }
  void keep_last(std::size_t bytes);
  void clear();

 private:
  std::size_t next_after(std::size_t position) const;

  std::string text_;
  std::size_t cursor_ = 0;  // in bytes, on a character boundary
  std::size_t saved_cursor_ = 0;
  bool redrawn_ = false;
};

}  // namespace palms::output
