// Signals sent to this process. They are named as in "SIGTERM" on every system.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "os/loop.hpp"

namespace palms::os {

struct SignalInfo {
  std::string_view name;
  std::int64_t sender = 0;  // a pid; 0 for the terminal or the kernel
};

// Delivers signals on the loop while it lives. A signal has one watch at a time.
class SignalWatch {
 public:
  SignalWatch(Loop& loop, std::initializer_list<std::string_view> names,
              std::function<void(const SignalInfo&)> on_signal);
  ~SignalWatch();

 private:
  struct Watch;
  std::unique_ptr<Watch> watch_;
};

// "SIGTERM" for 15; "SIG40" for one without a name.
std::string signal_name(int number);

// Whether this process ignores that signal, as it does SIGHUP under nohup.
bool ignores_signal(std::string_view name);
void ignore_signal(std::string_view name);
void restore_default_signal(std::string_view name);

}  // namespace palms::os
