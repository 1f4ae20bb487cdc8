// ConPTY, which came with Windows 10 1809.
#include "os/pty.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "os/stream.hpp"
#include "os/system.hpp"
#include "os/windows/pseudo_console.hpp"

namespace palms::os {
namespace {

constexpr Millis longest_last_frame{1000};

COORD console_size(TerminalSize size) {
  const auto fit = [](std::size_t count) {
    return static_cast<SHORT>(std::clamp<std::size_t>(count, 1, 9999));
  };
  return {fit(size.columns), fit(size.rows)};
}

}  // namespace

struct PseudoConsole::Closing {
  KernelHandle output;
  KernelHandle over = make_event();
};

PseudoConsole::PseudoConsole(void* console, KernelHandle output)
    : console_(console), closing_(new Closing{std::move(output)}) {}

PseudoConsole::~PseudoConsole() {
  hang_up();
}

// Closing can block until the output has been read, which the loop does meanwhile. On later
// versions it returns at once, and only the pipe's end tells that the last frame is out.
HANDLE PseudoConsole::hang_up() {
  if (void* console = std::exchange(console_, nullptr)) {
    std::thread([console] {
      optional_function<void(void*)>("ClosePseudoConsole")(console);
    }).detach();
    std::thread([closing = closing_] {
      const auto deadline = awake_now() + longest_last_frame;
      while (awake_now() < deadline &&
             PeekNamedPipe(closing->output.get(), nullptr, 0, nullptr, nullptr, nullptr))
        pause_for(Millis(5));
      SetEvent(closing->over.get());
    }).detach();
  }
  return closing_->over.get();
}

Pty::Pty() : parts_(std::make_unique<Parts>()) {}

Pty::~Pty() = default;

Result<std::unique_ptr<Pty>> Pty::open(TerminalSize size) {
  const auto create =
      optional_function<HRESULT(COORD, HANDLE, HANDLE, DWORD, void**)>("CreatePseudoConsole");
  if (create == nullptr) {
    return fail(Errc::Unsupported,
                R"(interactive "pty" needs Windows 10 version 1809 or later; use "pipe")");
  }
  auto input = Pipe::make(Pipe::Use::WeWrite);
  auto output = Pipe::make(Pipe::Use::WeRead);
  if (!input || !output) return fail(input ? output.error() : input.error());
  void* console = nullptr;
  if (create(console_size(size), handle_of(input->read_end), handle_of(output->write_end), 0,
             &console) != S_OK)
    return last_failure("open a terminal");
  std::unique_ptr<Pty> pty(new Pty());
  *pty->parts_ = {std::make_shared<PseudoConsole>(console, duplicate(handle_of(output->read_end))),
                  std::move(output->read_end), std::move(input->write_end),
                  std::move(input->read_end), std::move(output->write_end)};
  return pty;
}

File Pty::take_output() {
  return std::move(parts_->output);
}

File Pty::take_input() {
  return std::move(parts_->input);
}

void Pty::resize(TerminalSize size) const {
  if (void* console = parts_->console->get())
    optional_function<HRESULT(void*, COORD)>("ResizePseudoConsole")(console, console_size(size));
}

// A ProcessTree shares the console of a command that it has started. With none, nothing else closes
// it.
void Pty::release_command_side() {
  parts_->command_reads.close();
  parts_->command_writes.close();
  if (parts_->console.use_count() == 1) parts_->console->hang_up();
}

// Enter is a carriage return, and a line feed would be Ctrl-Enter.
std::string keys_for(std::string text) {
  std::string keys;
  char previous = 0;
  for (const char letter : text) {
    if (letter != '\n' || previous != '\r') keys += letter == '\n' ? '\r' : letter;
    previous = letter;
  }
  return keys;
}

// Ctrl-Z counts only at the start of a line.
std::string keys_for_end(bool mid_line) {
  return mid_line ? "\r\x1a\r" : "\x1a\r";
}

}  // namespace palms::os
