#include "cli/attach/terminal_session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "cli/attach/line_editor.hpp"
#include "cli/attach/terminal_modes.hpp"
#include "cli/console.hpp"
#include "cli/keystrokes.hpp"
#include "cli/layout.hpp"
#include "os/keyboard.hpp"
#include "os/system.hpp"

namespace palms::cli {
namespace {

// Two changes of size in a row can reach a program as one, or as none.
constexpr Millis time_to_redraw{300};

// Ctrl-], also as terminals send it once a program has asked for a richer keyboard.
bool is_detach_key(std::string_view key) {
  return key == "\x1D" || key == "\033[93;5u" || key == "\033[93;5:1u" || key == "\033[27;5;93~";
}

std::string with_returns(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    if (byte == '\n') text += '\r';
    text += byte;
  }
  return text;
}

os::TerminalSize window_size() {
  return os::terminal_size(os::standard_output()).value_or(os::TerminalSize());
}

class TerminalSession {
 public:
  TerminalSession(os::Loop& loop, client::Attachment& attachment)
      : attachment_(attachment), true_size_(loop) {}
  TerminalSession(const TerminalSession&) = delete;
  TerminalSession& operator=(const TerminalSession&) = delete;

  ~TerminalSession() {
    if (keyboard_) show(modes_.leaving() + (mid_line_ ? "\r\n" : ""));
  }

  Result<AttachEnd> run(os::Loop& loop) {
    auto keyboard =
        os::Keyboard::open(loop, {.on_keys = [this](std::string_view bytes) { on_keys(bytes); },
                                  .on_resize = [this] { attachment_.resize(window_size()); },
                                  .on_end = [this](auto) { end_ = AttachEnd::Signalled; }});
    PALMS_TRY(keyboard);
    keyboard_ = std::move(*keyboard);
    greet();
    attachment_.listen({.on_output = [this](std::string_view bytes) { on_output(bytes); },
                        .on_refused = [this](const std::string& cause) { on_refused(cause); }});
    loop.run_until([this] { return end_ || attachment_.over(); });
    return end_.value_or(AttachEnd::RunEnded);
  }

 private:
  void show(std::string_view bytes) {
    if (!print(bytes)) end_ = AttachEnd::Signalled;
  }

  void remark(const std::string& text) {
    show(fmt::format("{}{}\r\n", std::exchange(mid_line_, false) ? "\r\n" : "",
                     output_style().paint(Tone::Faint, printable("[" + text + "]"))));
  }

  // Old output is shown as text, since a terminal would answer the queries in its bytes again.
  void greet() {
    constexpr std::size_t rows_of_our_own = 3;
    const auto record = attachment_.record();
    const auto recent = attachment_.recent();
    const auto size = window_size();
    remark(fmt::format("Attached to {}{}. Ctrl-] detaches{}.", fit(printable(record.task_id), 24),
                       record.status == task::Status::Queued ? ", which is queued" : "",
                       attachment_.has_terminal() ? "" : "; Enter sends a line"));
    if (attachment_.has_terminal()) modes_.feed(recent.bytes);
    if (modes_.on_alternate_screen()) {
      // A full-screen program draws itself anew when its size changes, and only then.
      attachment_.resize({std::max<std::size_t>(size.columns, 2) - 1, size.rows});
      true_size_.start(time_to_redraw, [this] { attachment_.resize(window_size()); });
    } else {
      attachment_.resize(size);
      const auto count =
          std::min(recent.lines.size(), size.rows - std::min(size.rows, rows_of_our_own));
      for (const auto& line : std::span(recent.lines).last(count))
        show(with_returns(printable_lines(line + "\n")));
      show(printable(recent.open_line));
      mid_line_ = !recent.open_line.empty();
    }
    show(modes_.entering());
  }

  void on_output(std::string_view bytes) {
    if (bytes.empty()) return;
    modes_.feed(bytes);
    mid_line_ = !bytes.ends_with('\n');
    show(attachment_.has_terminal() ? std::string(bytes) : with_returns(bytes));
  }

  void on_refused(const std::string& cause) {
    if (std::exchange(refusal_, cause) != cause) remark("The run takes no input: " + cause + ".");
  }

  void on_keys(std::string_view bytes) {
    std::string typed;
    for (const auto key : split_keys(bytes)) {
      // A pipe cannot carry Ctrl-C, and a person who presses it wants their prompt back.
      if (is_detach_key(key) || (key == "\x03" && !attachment_.has_terminal()))
        end_ = AttachEnd::Detached;
      if (end_) break;
      attachment_.has_terminal() ? void(typed += key) : edit(key);
    }
    if (!typed.empty()) attachment_.type(typed);
  }

  void edit(std::string_view key) {
    const auto effect = editor_.press(key);
    show(effect.echo);
    if (!effect.echo.empty()) mid_line_ = !effect.echo.ends_with('\n');
    if (effect.input) attachment_.type(*effect.input, effect.eof);
  }

  client::Attachment& attachment_;
  std::unique_ptr<os::Keyboard> keyboard_;
  os::Timer true_size_;
  TerminalModes modes_;
  LineEditor editor_;
  std::optional<AttachEnd> end_;
  std::string refusal_;  // the last one shown
  bool mid_line_ = false;
};

}  // namespace

Result<AttachEnd> run_terminal_session(os::Loop& loop, client::Attachment& attachment) {
  return TerminalSession(loop, attachment).run(loop);
}

}  // namespace palms::cli
