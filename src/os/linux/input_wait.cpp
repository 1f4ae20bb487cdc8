#include "os/input_wait.hpp"

#include <fmt/format.h>
#include <sys/syscall.h>

#include <algorithm>

#include "os/fs.hpp"
#include "os/linux/blocked_call.hpp"

namespace palms::os {
namespace {

InputWait input_wait_of_thread(std::int64_t pid, const std::string& thread,
                               const std::string& our_end) {
  const auto blocked = blocked_call_of(pid, thread);
  if (!blocked) return InputWait::Maybe;
  if (!*blocked) return InputWait::No;
  const auto& call = **blocked;
  const auto is_ours = [&](std::uint64_t descriptor) {
    const auto source = target_of(pid, descriptor);
    return source == our_end || source == "/dev/tty" ||
           (source.starts_with("/dev/pts/") && our_end.ends_with("/ptmx"));
  };
  if (call.is_any_of({SYS_read, SYS_readv})) {
    if (!is_ours(call.arguments[0])) return InputWait::No;
    // Another thread may only listen for a key while the first one works.
    return thread == std::to_string(pid) ? InputWait::Yes : InputWait::Maybe;
  }
  const auto awaited = descriptors_awaited_by(pid, call);
  return !awaited || std::ranges::any_of(*awaited, is_ours) ? InputWait::Maybe : InputWait::No;
}

}  // namespace

InputWait input_wait_of(const std::vector<Process>& processes, int descriptor) {
  const auto our_end = read_link(fmt::format("/proc/self/fd/{}", descriptor)).value_or("none");
  auto wait = InputWait::No;
  for (const auto& process : processes) {
    for (const auto& thread : threads_of(process.id.pid))
      wait = std::max(wait, input_wait_of_thread(process.id.pid, thread, our_end));
  }
  return wait;
}

}  // namespace palms::os
