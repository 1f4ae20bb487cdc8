#include "os/input_wait.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdlib>
#include <optional>

#include "base/text.hpp"
#include "os/file.hpp"
#include "os/fs.hpp"

namespace palms::os {
namespace {

constexpr std::size_t most_awaited_descriptors = 1024;

using Descriptors = std::vector<std::uint64_t>;

// What a thread is blocked in.
struct SystemCall {
  long number = 0;
  std::array<std::uint64_t, 2> arguments{};

  bool is_any_of(std::initializer_list<long> numbers) const {
    return std::ranges::count(numbers, number) > 0;
  }
};

// Newer processors have only the calls that take a signal mask.
#ifdef SYS_epoll_wait
constexpr long plain_epoll = SYS_epoll_wait;
constexpr long plain_poll = SYS_poll;
constexpr long plain_select = SYS_select;
#else
constexpr long plain_epoll = SYS_epoll_pwait;
constexpr long plain_poll = SYS_ppoll;
constexpr long plain_select = SYS_pselect6;
#endif

template <typename Item>
std::optional<std::vector<Item>> read_memory(std::int64_t pid, std::uint64_t address,
                                             std::uint64_t count) {
  std::vector<Item> items(address == 0 ? 0
                                       : std::min<std::uint64_t>(count, most_awaited_descriptors));
  if (items.empty()) return items;
  const std::span bytes(reinterpret_cast<char*>(items.data()), items.size() * sizeof(Item));
  const auto memory = File::open(fmt::format("/proc/{}/mem", pid), File::Mode::Read);
  if (!memory || memory->read_at(address, bytes) != bytes.size()) return std::nullopt;
  return items;
}

// The descriptors that a call waits on. Empty when that cannot be told.
std::optional<Descriptors> awaited_by(std::int64_t pid, const SystemCall& call) {
  const auto [first, second] = call.arguments;
  Descriptors awaited;
  if (call.is_any_of({plain_epoll, SYS_epoll_pwait, SYS_epoll_pwait2})) {
    const auto info =
        read_file(fmt::format("/proc/{}/fdinfo/{}", pid, first), std::size_t{1} << 20);
    if (!info) return std::nullopt;
    for (const auto line : split(*info, '\n')) {
      if (line.starts_with("tfd:"))
        awaited.push_back(std::strtoull(std::string(line.substr(4)).c_str(), nullptr, 10));
    }
  } else if (call.is_any_of({plain_poll, SYS_ppoll})) {
    const auto entries = read_memory<pollfd>(pid, first, second);
    if (!entries) return std::nullopt;
    for (const auto& entry : *entries) awaited.push_back(static_cast<std::uint64_t>(entry.fd));
  } else if (call.is_any_of({plain_select, SYS_pselect6})) {
    const auto bytes = read_memory<unsigned char>(pid, second, (first + 7) / 8);
    if (!bytes) return std::nullopt;
    for (std::size_t bit = 0; bit < bytes->size() * 8; ++bit) {
      if (std::bitset<8>((*bytes)[bit / 8])[bit % 8]) awaited.push_back(bit);
    }
  } else if (!call.is_any_of({SYS_wait4, SYS_waitid, SYS_nanosleep, SYS_clock_nanosleep, SYS_futex,
                              SYS_rt_sigtimedwait, SYS_rt_sigsuspend})) {
    return std::nullopt;
  }
  return awaited;
}

InputWait input_wait_of_thread(std::int64_t pid, const std::string& thread,
                               const std::string& our_end) {
  // "NUMBER FIRST-ARGUMENT …" while it is blocked in a system call, else "running".
  const auto text = read_file(fmt::format("/proc/{}/task/{}/syscall", pid, thread), 1024);
  if (!text) return InputWait::Maybe;
  char* rest = nullptr;
  SystemCall call{std::strtol(text->c_str(), &rest, 10)};
  if (rest == text->c_str()) return InputWait::No;
  for (auto& argument : call.arguments) argument = std::strtoull(rest, &rest, 16);
  const auto is_ours = [&](std::uint64_t descriptor) {
    const auto source = read_link(fmt::format("/proc/{}/fd/{}", pid, descriptor)).value_or("");
    return source == our_end || source == "/dev/tty" ||
           (source.starts_with("/dev/pts/") && our_end.ends_with("/ptmx"));
  };
  if (call.is_any_of({SYS_read, SYS_readv})) {
    if (!is_ours(call.arguments[0])) return InputWait::No;
    // Another thread may only listen for a key while the first one works.
    return thread == std::to_string(pid) ? InputWait::Yes : InputWait::Maybe;
  }
  const auto awaited = awaited_by(pid, call);
  return !awaited || std::ranges::any_of(*awaited, is_ours) ? InputWait::Maybe : InputWait::No;
}

}  // namespace

InputWait input_wait_of(const std::vector<Process>& processes, int descriptor) {
  const auto our_end = read_link(fmt::format("/proc/self/fd/{}", descriptor)).value_or("none");
  auto wait = InputWait::No;
  for (const auto& process : processes) {
    const auto pid = process.id.pid;
    for (const auto& thread :
         names_in(fmt::format("/proc/{}/task", pid)).value_or(std::vector<std::string>()))
      wait = std::max(wait, input_wait_of_thread(pid, thread, our_end));
  }
  return wait;
}

}  // namespace palms::os
