// The standard streams of one attempt: pipes, or a terminal. Output goes to the run's Capture.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "keeper/run_context.hpp"
#include "os/pty.hpp"
#include "os/stream.hpp"

namespace palms::keeper {

class Streams {
 public:
  using Start = std::function<Result<>(const runner::Streams&)>;

  explicit Streams(const RunContext& run) : run_(run) {}

  // Makes the streams, calls `start` with the command's ends, and closes those.
  Result<> connect(CallerStreams caller, const Start& start);

  bool has_terminal() const { return terminal_ != nullptr; }
  void resize(os::TerminalSize size) const;

  bool input_is_open() const { return input_ && !ending_; }
  // Both only while it is open.
  int input_descriptor() const { return input_->descriptor(); }
  std::size_t unread_input_bytes() const { return input_->queued(); }
  void write_input(std::string bytes);
  // End-of-file, once the command has been given all that was written. A terminal stays open.
  void end_input();
  // End-of-file now.
  void close_input() { input_.reset(); }

 private:
  Result<> connect_pipes(CallerStreams caller, const Start& start);
  Result<> connect_terminal(const Start& start);
  Result<os::File> add_output(bool errors, os::File callers_file);
  void open_input(os::File file);

  RunContext run_;
  std::unique_ptr<os::Pty> terminal_;
  std::unique_ptr<os::Stream> input_;
  bool mid_line_ = false;
  bool ending_ = false;
};

}  // namespace palms::keeper
