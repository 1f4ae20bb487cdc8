// The command's standard input.
#pragma once

#include <memory>
#include <string>

#include "os/stream.hpp"

namespace palms::keeper {

class Input {
 public:
  explicit Input(os::Loop& loop) : loop_(loop) {}

  void open(os::File pipe);
  bool is_open() const { return stream_ && !ending_; }

  void write(std::string bytes);
  // End-of-file, once the command has been given all that was written.
  void end();
  // End-of-file now.
  void close() { stream_.reset(); }

 private:
  os::Loop& loop_;
  std::unique_ptr<os::Stream> stream_;
  bool ending_ = false;
};

}  // namespace palms::keeper
