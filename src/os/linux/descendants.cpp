// A subreaper adopts every orphan below it, so the descendants are always one tree.
#include "os/posix/descendants.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace palms::os {

struct Descendants::Parts {};

Descendants::Descendants(Loop& /*loop*/, const std::function<void()>& /*on_change*/) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Descendants::~Descendants() = default;

ProcessId Descendants::add(pid_t child, const std::string& /*mark*/) {
  const auto self = own_process().id.pid;
  if (self == getpid()) return find_process(child).value_or(Process{}).id;
  // This /proc numbers processes for an outer PID namespace. The child is our youngest.
  ProcessId youngest;
  for (const auto& process : all_processes()) {
    if (process.parent == self && process.id.started >= youngest.started) youngest = process.id;
  }
  return youngest;
}

pid_t Descendants::reap(int& status) {
  return waitpid(-1, &status, WNOHANG);
}

std::vector<Process> Descendants::members() const {
  // A scan is no snapshot. It misses a process whose parent ends between the two being read, and
  // one that forks and exits as the scan passes. Only the kernel's "no children" is certain.
  constexpr int most_scans = 100;
  for (int scan = 0; scan < most_scans; ++scan) {
    siginfo_t ended{};
    if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0) break;
    auto found = descendants_of({own_process().id.pid}, all_processes());
    if (!found.empty()) return found;
    // Children that have ended, and wait to be collected, explain a second empty scan.
    if (ended.si_pid != 0 && scan > 0) break;
  }
  return {};
}

void Descendants::freeze(const std::function<std::vector<Process>()>& /*choose*/) {}

std::uint64_t peak_memory_bytes(const rusage& usage) {
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
}

}  // namespace palms::os
