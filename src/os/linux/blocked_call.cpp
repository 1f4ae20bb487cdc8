#include "os/linux/blocked_call.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/syscall.h>

#include <bitset>
#include <cstdlib>

#include "base/text.hpp"
#include "os/file.hpp"
#include "os/fs.hpp"

namespace palms::os {
namespace {

constexpr std::size_t most_awaited_descriptors = 1024;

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

}  // namespace

std::vector<std::string> threads_of(std::int64_t pid) {
  return names_in(fmt::format("/proc/{}/task", pid)).value_or(std::vector<std::string>());
}

Result<std::optional<BlockedCall>> blocked_call_of(std::int64_t pid, const std::string& thread) {
  // "NUMBER FIRST-ARGUMENT …" while it is blocked in a system call, else "running".
  const auto text = read_file(fmt::format("/proc/{}/task/{}/syscall", pid, thread), 1024);
  PALMS_TRY(text);
  char* rest = nullptr;
  BlockedCall call{std::strtol(text->c_str(), &rest, 10)};
  if (rest == text->c_str()) return std::nullopt;
  for (auto& argument : call.arguments) argument = std::strtoull(rest, &rest, 16);
  return call;
}

std::optional<Descriptors> descriptors_awaited_by(std::int64_t pid, const BlockedCall& call) {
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

std::string target_of(std::int64_t pid, std::uint64_t descriptor) {
  return read_link(fmt::format("/proc/{}/fd/{}", pid, descriptor)).value_or("");
}

}  // namespace palms::os
