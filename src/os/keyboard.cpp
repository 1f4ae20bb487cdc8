#include "os/keyboard.hpp"

#include <csignal>
#include <utility>

#include "os/error.hpp"
#include "os/system.hpp"
#include "os/uv_handle.hpp"

namespace palms::os {

struct Keyboard::Terminal {
  uv_tty_t uv;

  uv_stream_t* stream() { return reinterpret_cast<uv_stream_t*>(&uv); }

  // Only the first mode leaves output alone, and Windows has only the second.
  int make_raw() {
    return uv_tty_set_mode(&uv, UV_TTY_MODE_IO) == 0 ? 0 : uv_tty_set_mode(&uv, UV_TTY_MODE_RAW);
  }
};

struct Keyboard::Resizes {
  uv_signal_t uv;
};

bool Keyboard::available() {
  return uv_guess_handle(standard_input().descriptor()) == UV_TTY;
}

Result<std::unique_ptr<Keyboard>> Keyboard::open(Loop& loop, Handlers handlers) {
  if (!available()) return fail(Errc::BadInput, "standard input is not a terminal");
  std::unique_ptr<Keyboard> keyboard(new Keyboard(loop, std::move(handlers)));
  PALMS_TRY(keyboard->start(loop));
  return keyboard;
}

Keyboard::Keyboard(Loop& loop, Handlers handlers)
    : handlers_(std::move(handlers)),
      signals_(loop, {"SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT", "SIGCONT"},
               [this](const SignalInfo& signal) { on_signal(signal.name); }) {}

Keyboard::~Keyboard() {
  if (resizes_ != nullptr) close_and_free(resizes_);
  if (terminal_ == nullptr) return;
  uv_tty_set_mode(&terminal_->uv, UV_TTY_MODE_NORMAL);
  close_and_free(terminal_);
}

Result<> Keyboard::start(Loop& loop) {
  auto terminal = std::make_unique<Terminal>();
  int code = uv_tty_init(loop.native(), &terminal->uv, standard_input().descriptor(), 1);
  if (code < 0) return uv_failure(code, "open the terminal");
  terminal_ = terminal.release();
  terminal_->uv.data = this;
  // Where libuv cannot open the terminal anew, it makes the shell's own descriptor non-blocking.
  // A read here follows a poll and never fills its buffer, so it has no use for that.
  uv_stream_set_blocking(terminal_->stream(), 1);
  code = terminal_->make_raw();
  if (code < 0) return uv_failure(code, "set the terminal's mode");

  resizes_ = new Resizes{};
  uv_signal_init(loop.native(), &resizes_->uv);
  resizes_->uv.data = this;
  const auto resized = [](uv_signal_t* signal, int) {
    static_cast<Keyboard*>(signal->data)->handlers_.on_resize();
  };
  uv_signal_start(&resizes_->uv, resized, SIGWINCH);

  const auto lend = [](uv_handle_t* handle, std::size_t, uv_buf_t* lent) {
    const auto buffer = static_cast<Loop*>(handle->loop->data)->read_buffer();
    *lent = uv_buf_init(buffer.data(), static_cast<unsigned>(buffer.size()));
  };
  const auto take = [](uv_stream_t* stream, ssize_t count, const uv_buf_t* lent) {
    const auto& handlers = static_cast<Keyboard*>(stream->data)->handlers_;
    if (count > 0) handlers.on_keys({lent->base, static_cast<std::size_t>(count)});
    if (count >= 0) return;
    uv_read_stop(stream);
    handlers.on_end("SIGHUP");
  };
  code = uv_read_start(terminal_->stream(), lend, take);
  if (code < 0) return uv_failure(code, "read the terminal");
  return {};
}

void Keyboard::on_signal(std::string_view name) {
  if (name != "SIGCONT") return handlers_.on_end(name);
  // The shell has set its own mode meanwhile, and libuv skips a mode that it believes is set.
  uv_tty_set_mode(&terminal_->uv, UV_TTY_MODE_NORMAL);
  terminal_->make_raw();
  handlers_.on_resize();
}

}  // namespace palms::os
