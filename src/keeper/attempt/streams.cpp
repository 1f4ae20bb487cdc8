#include "keeper/attempt/streams.hpp"

#include <utility>

namespace palms::keeper {

Result<> Streams::connect(CallerStreams caller, const Start& start) {
  if (run_.launch.contract.interactive == task::Interactive::Pty) return connect_terminal(start);
  return connect_pipes(std::move(caller), start);
}

// Pipes, so that `>/dev/stdout` works and cannot cut the log short. One for both streams keeps
// their order.
Result<> Streams::connect_pipes(CallerStreams caller, const Start& start) {
  const auto& contract = run_.launch.contract;
  const bool apart = run_.launch.policy.passthrough == protocol::Passthrough::TwoStreams;
  const auto output = add_output(false, std::move(caller.output));
  const auto errors = apart ? add_output(true, std::move(caller.errors)) : os::File();
  PALMS_TRY(output);
  PALMS_TRY(errors);

  // Many watchers quit when their input ends.
  const bool stays_open =
      contract.exit_criteria.until_stopped || contract.interactive == task::Interactive::Pipe;
  auto input = std::move(caller.input);
  if (!input && (stays_open || !contract.stdin_text.empty())) {
    auto pipe = os::Pipe::make(os::Pipe::Use::WeWrite);
    PALMS_TRY(pipe);
    input = std::move(pipe->read_end);
    open_input(std::move(pipe->write_end));
    if (!stays_open) end_input();
  }
  return start({input ? &input : nullptr, &*output, apart ? &*errors : &*output});
}

Result<> Streams::connect_terminal(const Start& start) {
  auto opened = os::Pty::open({.columns = 120, .rows = 40});
  PALMS_TRY(opened);
  terminal_ = std::move(*opened);
  run_.capture.add(terminal_->take_output(), false);
  open_input(terminal_->take_input());
  auto started = start({.terminal = terminal_.get()});
  terminal_->release_command_side();
  return started;
}

Result<os::File> Streams::add_output(bool errors, os::File callers_file) {
  // Node drops what a full pipe has not taken when it exits. A file is never full in that way.
  if (auto reader = callers_file ? os::open_again(callers_file) : os::File(); reader && *reader) {
    run_.capture.follow(std::move(*reader));
    return callers_file;
  }
  auto pipe = os::Pipe::make(os::Pipe::Use::WeRead);
  PALMS_TRY(pipe);
  pipe->enlarge();
  run_.capture.add(std::move(pipe->read_end), errors, std::move(callers_file));
  return std::move(pipe->write_end);
}

void Streams::open_input(os::File file) {
  input_ = std::make_unique<os::Stream>(run_.loop, std::move(file));
  write_input(run_.launch.contract.stdin_text);
}

void Streams::resize(os::TerminalSize size) const {
  if (terminal_) terminal_->resize(size);
}

void Streams::write_input(std::string bytes) {
  if (!input_is_open() || bytes.empty()) return;
  mid_line_ = static_cast<unsigned char>(bytes.back()) >= ' ' || bytes.back() == '\t';
  input_->write(terminal_ ? os::keys_for(std::move(bytes)) : std::move(bytes));
}

void Streams::end_input() {
  if (!input_is_open()) return;
  if (terminal_) return write_input(os::keys_for_end(mid_line_));
  ending_ = true;
  if (input_->queued() == 0) return close_input();
  input_->on_flushed([this] { close_input(); });
}

}  // namespace palms::keeper
