#include "os/process_tree.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <utility>

#include "os/posix/descendants.hpp"
#include "os/posix/pty_parts.hpp"
#include "os/posix/spawn.hpp"
#include "os/posix/unix.hpp"
#include "os/signals.hpp"

namespace palms::os {
namespace {

Exit exit_from(int status) {
  if (WIFEXITED(status)) return {.code = WEXITSTATUS(status)};
  const int number = WTERMSIG(status);
  const bool fault = number == SIGSEGV || number == SIGABRT || number == SIGBUS ||
                     number == SIGILL || number == SIGFPE;
  return {128 + number, signal_name(number), fault ? signal_name(number) : ""};
}

Millis millis_of(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + Millis(time.tv_usec / 1000);
}

File hold_terminal(const Program& program) {
  if (program.terminal == nullptr || !closing_a_terminal_drops_output()) return {};
  return File(fcntl(program.terminal->parts().command_side.descriptor(), F_DUPFD_CLOEXEC, 0));
}

}  // namespace

struct ProcessTree::Parts {
  struct Child {
    ProcessId id;
    std::function<void(const Exit&)> on_exit;
    File terminal;
  };

  Parts(Loop& loop, const std::function<void()>& on_change)
      : descendants(loop, on_change),
        watch(loop, {"SIGCHLD"}, [this, on_change](const SignalInfo&) {
          collect();
          on_change();
        }) {}

  bool collect() {
    // All are waited for before any is reported, so that a callback finds no ended member.
    std::vector<std::pair<Child, Exit>> ended;
    int status = 0;
    bool any = false;
    for (pid_t pid = 0; (pid = descendants.reap(status)) > 0;) {
      any = true;
      if (auto child = children.extract(pid))
        ended.emplace_back(std::move(child.mapped()), exit_from(status));
    }
    for (const auto& [child, exit] : ended) child.on_exit(exit);
    return any;
  }

  Descendants descendants;
  SignalWatch watch;
  std::map<pid_t, Child> children;  // not yet waited for, so their pids are still theirs
};

ProcessTree::ProcessTree(Loop& loop, std::function<void()> on_change)
    : parts_(std::make_unique<Parts>(loop, std::move(on_change))) {}

ProcessTree::~ProcessTree() = default;

Result<ProcessId> ProcessTree::start(const Program& program,
                                     const std::function<void(ProcessId)>& on_forked,
                                     std::function<void(const Exit&)> on_exit) {
  ProcessId id;
  const auto pid = spawn(program, [&](pid_t child) {
    id = parts_->descendants.add(child, program.mark);
    on_forked(id);
  });
  if (!pid) return fail(pid.error());
  parts_->children[*pid] = {id, std::move(on_exit), hold_terminal(program)};
  return id;
}

bool ProcessTree::collect() {
  return parts_->collect();
}

std::vector<Process> ProcessTree::members() const {
  return parts_->descendants.members();
}

void ProcessTree::freeze(const std::function<std::vector<Process>()>& choose) {
  parts_->descendants.freeze(choose);
}

bool ProcessTree::signal_group(ProcessId child, std::string_view signal) const {
  const auto& children = parts_->children;
  const auto found =
      std::ranges::find(children, child, [](const auto& entry) { return entry.second.id; });
  return found != children.end() && kill(-found->first, signal_number(signal)) == 0;
}

ResourceUsage ProcessTree::usage() const {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return {millis_of(usage.ru_utime) + millis_of(usage.ru_stime), peak_memory_bytes(usage)};
}

}  // namespace palms::os
