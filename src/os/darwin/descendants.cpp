// macOS has no subreaper and does not say whom a process has forked, only that it has. So each
// fork and exit of a member is followed by a scan, and TreeTracker works out what belongs.
#include "os/posix/descendants.hpp"

#include <sys/event.h>
#include <sys/wait.h>

#include <cerrno>
#include <utility>

#include "os/darwin/process.hpp"
#include "os/darwin/process_events.hpp"
#include "os/tree_tracker.hpp"

namespace palms::os {
namespace {

// A build forks thousands of times a second, and a scan reads every process.
constexpr Millis rest_between_scans{10};

}  // namespace

struct Descendants::Parts final : ProcessTable {
  Parts(Loop& loop, std::function<void()> changed)
      : on_change(std::move(changed)), rest(loop), events(loop, [this](std::uint32_t notes) {
          unhandled |= notes;
          if (!rest.active()) handle_events();
        }) {}

  void handle_events() {
    const auto notes = std::exchange(unhandled, 0);
    if (notes == 0) return;
    tracker.refresh();
    rest.start(rest_between_scans, [this] { handle_events(); });
    if ((notes & NOTE_EXIT) != 0) on_change();
  }

  std::vector<Row> rows() override { return process_rows(); }
  std::vector<Row> rows_numbered(std::int64_t number) override {
    return process_rows_numbered(number);
  }
  std::vector<std::int64_t> children_of(std::int64_t pid) override { return child_pids_of(pid); }

  bool has_variable(ProcessId id, std::string_view setting) override {
    return os::has_variable(id.pid, setting) && is_running(id);
  }

  // One that has ended meanwhile is missing from the scan that follows every new member.
  void watch(ProcessId id) override { (void)events.watch(id.pid, NOTE_FORK | NOTE_EXIT); }

  void signal(ProcessId id, std::string_view name) override { send_signal(id, name); }

  std::function<void()> on_change;
  std::uint32_t unhandled = 0;
  Timer rest;
  ProcessEvents events;
  TreeTracker tracker{*this, own_process()};
};

Descendants::Descendants(Loop& loop, const std::function<void()>& on_change)
    : parts_(std::make_unique<Parts>(loop, on_change)) {}

Descendants::~Descendants() = default;

ProcessId Descendants::add(pid_t child, const std::string& mark) {
  const auto process = find_process(child);
  const auto id = process ? process->id : ProcessId{child};
  parts_->tracker.add_child(id, mark);
  return id;
}

// A child is waited for only after a scan that came after its end. Until then its pid proves that
// whatever is left in its session is ours.
pid_t Descendants::reap(int& status) {
  auto& tracker = parts_->tracker;
  tracker.refresh();
  for (const auto& child : tracker.ended_children()) {
    const pid_t pid = waitpid(static_cast<pid_t>(child.pid), &status, WNOHANG);
    if (pid > 0 || (pid < 0 && errno == ECHILD)) tracker.release_child(child);
    if (pid > 0) return pid;
  }
  return 0;
}

std::vector<Process> Descendants::members() const {
  auto found = parts_->tracker.members();
  for (auto& process : found) add_usage(process);
  return found;
}

void Descendants::freeze(const std::function<std::vector<Process>()>& choose) {
  parts_->tracker.freeze(choose);
}

std::uint64_t peak_memory_bytes(const rusage& usage) {
  return static_cast<std::uint64_t>(usage.ru_maxrss);
}

}  // namespace palms::os
