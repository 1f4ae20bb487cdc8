#include "keeper/input.hpp"

#include <utility>

namespace palms::keeper {

void Input::open(os::File pipe) {
  stream_ = std::make_unique<os::Stream>(loop_, std::move(pipe));
}

void Input::write(std::string bytes) {
  if (is_open() && !bytes.empty()) stream_->write(std::move(bytes));
}

void Input::end() {
  if (!is_open()) return;
  ending_ = true;
  if (stream_->queued() == 0) return close();
  stream_->on_flushed([this] { close(); });
}

}  // namespace palms::keeper
