#include "os/signals.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <utility>
#include <vector>

#include "os/posix/unix.hpp"

namespace palms::os {
namespace {

struct NamedSignal {
  std::string_view name;
  int number;
};

constexpr NamedSignal named_signals[] = {
    {"SIGHUP", SIGHUP},      {"SIGINT", SIGINT},     {"SIGQUIT", SIGQUIT}, {"SIGILL", SIGILL},
    {"SIGTRAP", SIGTRAP},    {"SIGABRT", SIGABRT},   {"SIGBUS", SIGBUS},   {"SIGFPE", SIGFPE},
    {"SIGKILL", SIGKILL},    {"SIGUSR1", SIGUSR1},   {"SIGSEGV", SIGSEGV}, {"SIGUSR2", SIGUSR2},
    {"SIGPIPE", SIGPIPE},    {"SIGALRM", SIGALRM},   {"SIGTERM", SIGTERM}, {"SIGCHLD", SIGCHLD},
    {"SIGCONT", SIGCONT},    {"SIGSTOP", SIGSTOP},   {"SIGTSTP", SIGTSTP}, {"SIGTTIN", SIGTTIN},
    {"SIGTTOU", SIGTTOU},    {"SIGURG", SIGURG},     {"SIGXCPU", SIGXCPU}, {"SIGXFSZ", SIGXFSZ},
    {"SIGPROF", SIGPROF},    {"SIGWINCH", SIGWINCH}, {"SIGIO", SIGIO},     {"SIGSYS", SIGSYS},
    {"SIGVTALRM", SIGVTALRM}};

// A handler can reach only globals.
struct Mailbox {
  std::atomic<Waker*> waker;
  std::atomic<bool> pending;
  std::atomic<pid_t> sender;
};
std::array<Mailbox, NSIG> mailboxes;

void post_signal(int number, siginfo_t* info, void* /*context*/) {
  const int saved = errno;
  auto& mailbox = mailboxes[static_cast<std::size_t>(number)];
  mailbox.sender = info->si_pid;
  mailbox.pending = true;
  if (auto* waker = mailbox.waker.load()) waker->wake();
  errno = saved;
}

}  // namespace

struct SignalWatch::Watch {
  struct Entry {
    const NamedSignal* signal;
    struct sigaction before;
  };

  Watch(Loop& loop, const std::function<void(const SignalInfo&)>& on_signal)
      : waker(loop, [this, on_signal] {
          std::vector<SignalInfo> arrived;
          for (const auto& entry : entries) {
            auto& mailbox = mailboxes.at(entry.signal->number);
            if (mailbox.pending.exchange(false))
              arrived.push_back({entry.signal->name, mailbox.sender});
          }
          for (const auto& info : arrived) on_signal(info);
        }) {}

  Waker waker;
  std::vector<Entry> entries;
};

SignalWatch::SignalWatch(Loop& loop, std::initializer_list<std::string_view> names,
                         std::function<void(const SignalInfo&)> on_signal)
    : watch_(std::make_unique<Watch>(loop, std::move(on_signal))) {
  for (const auto name : names) {
    const auto* named = std::ranges::find(named_signals, name, &NamedSignal::name);
    if (named == std::end(named_signals)) continue;
    mailboxes.at(named->number).pending = false;
    mailboxes.at(named->number).waker = &watch_->waker;
    struct sigaction action{};
    action.sa_sigaction = post_signal;
    action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP;
    sigfillset(&action.sa_mask);
    sigaction(named->number, &action,
              &watch_->entries.emplace_back(Watch::Entry{named, {}}).before);
  }
}

SignalWatch::~SignalWatch() {
  for (const auto& entry : watch_->entries) {
    sigaction(entry.signal->number, &entry.before, nullptr);
    mailboxes[static_cast<std::size_t>(entry.signal->number)].waker = nullptr;
  }
}

int signal_number(std::string_view name) {
  const auto* named = std::ranges::find(named_signals, name, &NamedSignal::name);
  return named == std::end(named_signals) ? 0 : named->number;
}

bool watched_signal_is_pending() {
  return std::ranges::any_of(mailboxes,
                             [](const Mailbox& box) { return box.waker.load() && box.pending; });
}

std::string signal_name(int number) {
  const auto* named = std::ranges::find(named_signals, number, &NamedSignal::number);
  return named == std::end(named_signals) ? "SIG" + std::to_string(number)
                                          : std::string(named->name);
}

bool ignores_signal(std::string_view name) {
  struct sigaction action{};
  return sigaction(signal_number(name), nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

void ignore_signal(std::string_view name) {
  (void)std::signal(signal_number(name), SIG_IGN);
}

void restore_default_signal(std::string_view name) {
  (void)std::signal(signal_number(name), SIG_DFL);
}

}  // namespace palms::os
