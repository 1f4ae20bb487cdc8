// The console's events stand for signals: Ctrl-C and Ctrl-Break are SIGINT, a closed window is
// SIGHUP, and a log-off or shutdown is SIGTERM. No other signal ever arrives.
//
// Ctrl-C is also the polite stop of a run. With no terminal nobody has typed it, so it is SIGTERM.
#include "os/signals.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>
#include <vector>

#include "os/process.hpp"
#include "os/windows/win32.hpp"

namespace palms::os {
namespace {

// The system ends the process when the handler of a closing console returns, and after 5 s anyway.
constexpr DWORD time_to_leave_ms = 4000;

struct ConsoleSignal {
  std::string_view name;
  Waker* waker = nullptr;
  bool pending = false;
  bool ignored = false;
};

// The handler runs on a thread of its own.
std::mutex console_mutex;
std::array<ConsoleSignal, 3> console_signals{{{"SIGINT"}, {"SIGHUP"}, {"SIGTERM"}}};

BOOL WINAPI on_console_event(DWORD event) {
  const bool typed = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
  std::string_view name = event == CTRL_CLOSE_EVENT ? "SIGHUP" : "SIGTERM";
  if (typed && own_process().has_terminal) name = "SIGINT";
  {
    const std::scoped_lock lock(console_mutex);
    auto& signal = *std::ranges::find(console_signals, name, &ConsoleSignal::name);
    if (signal.waker == nullptr) return signal.ignored;
    signal.pending = true;
    signal.waker->wake();
  }
  if (!typed) Sleep(time_to_leave_ms);
  return TRUE;
}

void with_signal(std::string_view name, const std::function<void(ConsoleSignal&)>& use) {
  [[maybe_unused]] static const auto installed = SetConsoleCtrlHandler(on_console_event, TRUE);
  const std::scoped_lock lock(console_mutex);
  const auto found = std::ranges::find(console_signals, name, &ConsoleSignal::name);
  if (found != console_signals.end()) use(*found);
}

}  // namespace

struct SignalWatch::Watch {
  Watch(Loop& loop, const std::function<void(const SignalInfo&)>& on_signal)
      : waker(loop, [this, on_signal] {
          std::vector<SignalInfo> arrived;
          for (const auto name : names) {
            with_signal(name, [&](ConsoleSignal& signal) {
              if (std::exchange(signal.pending, false)) arrived.push_back({name});
            });
          }
          for (const auto& info : arrived) on_signal(info);
        }) {}

  Waker waker;
  std::vector<std::string_view> names;
};

SignalWatch::SignalWatch(Loop& loop, std::initializer_list<std::string_view> names,
                         std::function<void(const SignalInfo&)> on_signal)
    : watch_(std::make_unique<Watch>(loop, std::move(on_signal))) {
  for (const auto name : names) {
    with_signal(name, [&](ConsoleSignal& signal) {
      signal.waker = &watch_->waker;
      signal.pending = false;
      watch_->names.push_back(signal.name);
    });
  }
}

SignalWatch::~SignalWatch() {
  for (const auto name : watch_->names)
    with_signal(name, [](ConsoleSignal& signal) { signal.waker = nullptr; });
}

// For exit codes of 128 + n, which PALMS itself and shells such as Git Bash give. Only these
// numbers are the same everywhere.
std::string signal_name(int number) {
  static constexpr std::pair<int, std::string_view> known[] = {
      {1, "SIGHUP"},   {2, "SIGINT"},   {3, "SIGQUIT"},  {4, "SIGILL"},
      {5, "SIGTRAP"},  {6, "SIGABRT"},  {8, "SIGFPE"},   {9, "SIGKILL"},
      {11, "SIGSEGV"}, {13, "SIGPIPE"}, {14, "SIGALRM"}, {15, "SIGTERM"}};
  for (const auto& [value, name] : known) {
    if (value == number) return std::string(name);
  }
  return "SIG" + std::to_string(number);
}

bool ignores_signal(std::string_view name) {
  bool ignored = false;
  with_signal(name, [&](ConsoleSignal& signal) { ignored = signal.ignored; });
  return ignored;
}

void ignore_signal(std::string_view name) {
  with_signal(name, [](ConsoleSignal& signal) { signal.ignored = true; });
}

void restore_default_signal(std::string_view name) {
  with_signal(name, [](ConsoleSignal& signal) { signal.ignored = false; });
}

}  // namespace palms::os
