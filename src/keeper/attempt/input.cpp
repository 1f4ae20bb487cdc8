#include "keeper/attempt/input.hpp"

#include <utility>

#include "os/pty.hpp"

namespace palms::keeper {

void Input::open(os::File file, bool is_terminal) {
  stream_ = std::make_unique<os::Stream>(loop_, std::move(file));
  is_terminal_ = is_terminal;
}

void Input::write(std::string bytes) {
  if (!is_open() || bytes.empty()) return;
  mid_line_ = static_cast<unsigned char>(bytes.back()) >= ' ' || bytes.back() == '\t';
  stream_->write(is_terminal_ ? os::keys_for(std::move(bytes)) : std::move(bytes));
}

void Input::end() {
  if (!is_open()) return;
  if (is_terminal_) return write(os::keys_for_end(mid_line_));
  ending_ = true;
  if (stream_->queued() == 0) return close();
  stream_->on_flushed([this] { close(); });
}

}  // namespace palms::keeper
