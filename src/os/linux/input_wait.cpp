#include "os/input_wait.hpp"

#include <fmt/format.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdlib>

#include "os/fs.hpp"

namespace palms::os {
namespace {

InputWait input_wait_of_one(std::int64_t pid, const std::string& our_end) {
  // "NUMBER FIRST-ARGUMENT …" while it is blocked in a system call, else "running".
  const auto call = read_file(fmt::format("/proc/{}/syscall", pid), 1024);
  if (!call) return InputWait::Maybe;
  char* rest = nullptr;
  const auto number = std::strtol(call->c_str(), &rest, 10);
  if (rest == call->c_str() || number == SYS_wait4 || number == SYS_waitid ||
      number == SYS_nanosleep || number == SYS_clock_nanosleep) {
    return InputWait::No;
  }
  if (number != SYS_read && number != SYS_readv) return InputWait::Maybe;
  const auto source =
      read_link(fmt::format("/proc/{}/fd/{}", pid, std::strtol(rest, nullptr, 16))).value_or("");
  const bool ours = source == our_end || source == "/dev/tty" ||
                    (source.starts_with("/dev/pts/") && our_end.ends_with("/ptmx"));
  return ours ? InputWait::Yes : InputWait::No;
}

}  // namespace

InputWait input_wait_of(const std::vector<Process>& processes, int descriptor) {
  const auto our_end = read_link(fmt::format("/proc/self/fd/{}", descriptor)).value_or("none");
  auto wait = InputWait::No;
  for (const auto& process : processes)
    wait = std::max(wait, input_wait_of_one(process.id.pid, our_end));
  return wait;
}

}  // namespace palms::os
