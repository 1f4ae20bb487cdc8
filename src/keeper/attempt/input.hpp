// The command's standard input: a pipe, or the keyboard of its terminal.
#pragma once

#include <memory>
#include <string>

#include "os/stream.hpp"

namespace palms::keeper {

class Input {
 public:
  explicit Input(os::Loop& loop) : loop_(loop) {}

  void open(os::File file, bool is_terminal);
  bool is_open() const { return stream_ && !ending_; }
  // Both only while it is open.
  int descriptor() const { return stream_->descriptor(); }
  std::size_t unread_bytes() const { return stream_->queued(); }

  void write(std::string bytes);
  // End-of-file, once the command has been given all that was written. A terminal stays open.
  void end();
  // End-of-file now.
  void close() { stream_.reset(); }

 private:
  os::Loop& loop_;
  std::unique_ptr<os::Stream> stream_;
  bool is_terminal_ = false;
  bool mid_line_ = false;
  bool ending_ = false;
};

}  // namespace palms::keeper
