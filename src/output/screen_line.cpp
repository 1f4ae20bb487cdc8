#include "output/screen_line.hpp"

#include <algorithm>

#include "output/bytes.hpp"

namespace palms::output {

std::string_view ScreenLine::text() const {
  const std::string_view text = text_;
  return redrawn_ ? text.substr(0, text.find_last_not_of(' ') + 1) : text;
}

void ScreenLine::put(std::string_view characters) {
  if (cursor_ == text_.size()) {
    cursor_ = text_.append(characters).size();
    return;
  }
  std::size_t end = cursor_;
  for (std::size_t i = 0; i < characters.size() && end < text_.size(); ++i) {
    if (!continues_character(characters[i])) end = next_after(end);
  }
  redrawn_ = redrawn_ || end > cursor_;
  text_.replace(cursor_, end - cursor_, characters);
  cursor_ += characters.size();
}

void ScreenLine::go_left(std::size_t columns) {
  for (; columns > 0 && cursor_ > 0; --columns) cursor_ = character_start(text_, cursor_ - 1);
}

void ScreenLine::go_right(std::size_t columns) {
  for (; columns > 0 && cursor_ < text_.size(); --columns) cursor_ = next_after(cursor_);
  text_.append(columns, ' ');
  cursor_ += columns;
  redrawn_ = redrawn_ || columns > 0;
}

void ScreenLine::restore_cursor() {
  cursor_ = character_start(text_, std::min(saved_cursor_, text_.size()));
}

void ScreenLine::keep_last(std::size_t bytes) {
  const std::size_t start = character_start(text_, text_.size() - std::min(bytes, text_.size()));
  text_.erase(0, start);
  cursor_ -= std::min(cursor_, start);
}

void ScreenLine::clear() {
  text_.clear();
  cursor_ = saved_cursor_ = 0;
  redrawn_ = false;
}

std::size_t ScreenLine::next_after(std::size_t position) const {
  ++position;
  while (position < text_.size() && continues_character(text_[position])) ++position;
  return position;
}

}  // namespace palms::output
