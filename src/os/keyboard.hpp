// The terminal on standard input, in raw mode while this lives: no echo, no line editing, no
// signals from keys, and output that needs "\r\n". Whatever asks the process to end arrives as
// `on_end`, so that the destructor gets to restore the mode.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "base/result.hpp"
#include "os/loop.hpp"
#include "os/signals.hpp"

namespace palms::os {

class Keyboard {
 public:
  struct Handlers {
    std::function<void(std::string_view bytes)> on_keys;  // special keys as VT sequences
    std::function<void()> on_resize;                      // also after a suspension
    // With "SIGTERM", "SIGINT" or "SIGQUIT"; or "SIGHUP", also when the terminal is just gone.
    std::function<void(std::string_view signal)> on_end;
  };

  static bool available();
  static Result<std::unique_ptr<Keyboard>> open(Loop& loop, Handlers handlers);

  Keyboard(const Keyboard&) = delete;
  Keyboard& operator=(const Keyboard&) = delete;
  ~Keyboard();

 private:
  Keyboard(Loop& loop, Handlers handlers);
  Result<> start(Loop& loop);
  void on_signal(std::string_view name);

  struct Terminal;
  struct Resizes;
  Handlers handlers_;
  SignalWatch signals_;
  Terminal* terminal_ = nullptr;  // both are freed by the loop once closed
  Resizes* resizes_ = nullptr;
};

}  // namespace palms::os
