// One job holds the whole tree, and each child has a job of its own inside it. Neither ends its
// members when it is closed: kept leftovers and the tree of a lost run outlive this process.
//
// A job's messages can be lost, so none is used. The job is asked for its members, and each that
// has been seen is watched by its handle.
#include "os/process_tree.hpp"

#include <algorithm>
#include <list>
#include <optional>
#include <utility>

#include "os/windows/create_process.hpp"
#include "os/windows/job.hpp"
#include "os/windows/process_handle.hpp"
#include "os/windows/pseudo_console.hpp"
#include "os/windows_commands.hpp"

namespace palms::os {
namespace {

Exit exit_from(DWORD code) {
  if (code == STATUS_CONTROL_C_EXIT) return {.code = 130, .signal = "SIGINT"};
  return {.code = code, .crash = std::string(windows::exception_name(code))};
}

// The handle allows nothing. The command's children inherit it, unless it tells them not to.
void lend_job(const KernelHandle& job, const KernelHandle& process) {
  HANDLE theirs = nullptr;
  DuplicateHandle(GetCurrentProcess(), job.get(), process.get(), &theirs, SYNCHRONIZE, TRUE, 0);
}

}  // namespace

struct ProcessTree::Parts {
  struct Child {
    ProcessId id;
    KernelHandle process;
    KernelHandle job;
    std::shared_ptr<PseudoConsole> console;
    std::function<void(const Exit&)> on_exit;
    std::optional<HandleWatch> watch;
  };

  // A terminal draws its last output only as it closes.
  void on_child_ended(Child& child) {
    if (!child.console) return on_member_ended();
    child.watch.emplace(loop, child.console->hang_up(), [this] { on_member_ended(); });
  }

  // A child whose terminal is still closing is left to its own watch.
  void on_member_ended() {
    collect([](Child& child) {
      return !child.console || WaitForSingleObject(child.console->hang_up(), 0) == WAIT_OBJECT_0;
    });
    on_change();
  }

  bool forget_ended() {
    std::erase_if(watches, [&](const auto& entry) { return seen.at(entry.first).signalled(); });
    return std::erase_if(seen, [&](const auto& entry) { return !watches.contains(entry.first); }) >
           0;
  }

  bool collect(bool (*is_due)(Child&)) {
    const bool any = forget_ended();
    std::list<Child> ended;
    for (auto next = children.begin(); next != children.end();) {
      const auto child = next++;
      if (child->process.signalled() && is_due(*child)) ended.splice(ended.end(), children, child);
    }
    for (auto& child : ended) {
      if (child.console) child.console->hang_up();
      child.on_exit(exit_from(exit_code_of(child.process)));
    }
    return any || !ended.empty();
  }

  std::vector<Process> members() {
    if (!job) return {};
    OpenProcesses living;
    add_members(job->get(), living);
    for (const auto& [id, process] : seen) {
      // The job drops a process a moment before it has let go of its files and ports.
      if (!process.signalled()) living.try_emplace(id, duplicate(process.get()));
    }
    auto tree = as_tree(living);
    for (const auto& [id, process] : living) {
      if (seen.contains(id) || std::ranges::find(children, id, &Child::id) != children.end())
        continue;
      const auto& kept = seen.emplace(id, duplicate(process.get())).first->second;
      watches.try_emplace(id, loop, kept.get(), [this] { on_member_ended(); });
    }
    return tree;
  }

  Loop& loop;
  std::function<void()> on_change;
  Result<KernelHandle> job = make_job(keeper_job_name(own_process().id));
  std::list<Child> children;
  OpenProcesses seen;  // the other members
  std::map<ProcessId, HandleWatch> watches;
};

ProcessTree::ProcessTree(Loop& loop, std::function<void()> on_change)
    : parts_(new Parts{loop, std::move(on_change)}) {
  // Children would inherit a caller's wish to ignore Ctrl-C, and miss the polite stop.
  SetConsoleCtrlHandler(nullptr, FALSE);
}

ProcessTree::~ProcessTree() = default;

Result<ProcessId> ProcessTree::start(const Program& program,
                                     const std::function<void(ProcessId)>& on_forked,
                                     std::function<void(const Exit&)> on_exit) {
  auto& parts = *parts_;
  PALMS_TRY(parts.job);
  // A hidden console of its own, on which the polite stop reaches nobody else.
  auto created = start_command(
      program, CREATE_SUSPENDED | (program.terminal != nullptr ? 0 : CREATE_NO_WINDOW));
  if (!created) return fail(created.error());
  HANDLE process = created->process.get();
  const auto id = identity_of(process);
  auto job = make_job(tree_job_name(id));
  // Until `on_forked` has returned, nobody else knows of the child, and it must end with this
  // process.
  if (job &&
      !(set_kill_on_close(*job, true) && AssignProcessToJobObject(parts.job->get(), process) &&
        AssignProcessToJobObject(job->get(), process))) {
    job = last_failure("put the command in a job object");
  }
  if (!job) {
    TerminateProcess(process, code_when_forced);
    return fail(job.error());
  }
  on_forked(id);
  set_kill_on_close(*job, false);
  lend_job(*job, created->process);
  ResumeThread(created->thread.get());

  auto& child = parts.children.emplace_back();
  child.id = id;
  child.process = std::move(created->process);
  child.job = std::move(*job);
  if (program.terminal != nullptr) child.console = program.terminal->parts().console;
  child.on_exit = std::move(on_exit);
  child.watch.emplace(parts.loop, process, [&parts, &child] { parts.on_child_ended(child); });
  return id;
}

bool ProcessTree::collect() {
  return parts_->collect([](Parts::Child&) { return true; });
}

std::vector<Process> ProcessTree::members() const {
  return parts_->members();
}

// What has left the child's console is not of its group, and may be another run's keeper.
bool ProcessTree::signal_group(ProcessId child, std::string_view signal) const {
  const auto found = std::ranges::find(parts_->children, child, &Parts::Child::id);
  if (signal != "SIGKILL" || found == parts_->children.end()) return false;
  OpenProcesses inside;
  add_members(found->job.get(), inside);
  for (const auto& process : as_tree(inside)) {
    if (process.session == child.pid) terminate_process(process.id, code_when_forced);
  }
  return true;
}

// No member can leave a job.
void ProcessTree::freeze(const std::function<std::vector<Process>()>& /*choose*/) {}

std::optional<std::int64_t> ProcessTree::bytes_written(std::uint64_t output_bytes) const {
  JOBOBJECT_BASIC_AND_IO_ACCOUNTING_INFORMATION counts{};
  if (parts_->job) {
    QueryInformationJobObject(parts_->job->get(), JobObjectBasicAndIoAccountingInformation, &counts,
                              sizeof counts, nullptr);
  }
  // No program even starts without some I/O, so a job that shows none is not being counted.
  const auto& io = counts.IoInfo;
  if (io.ReadOperationCount + io.WriteOperationCount + io.OtherOperationCount == 0)
    return std::nullopt;
  return static_cast<std::int64_t>(io.WriteTransferCount - output_bytes);
}

ResourceUsage ProcessTree::usage() const {
  if (!parts_->job) return {};
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION times{};
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION memory{};
  HANDLE job = parts_->job->get();
  QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &times, sizeof times,
                            nullptr);
  QueryInformationJobObject(job, JobObjectExtendedLimitInformation, &memory, sizeof memory,
                            nullptr);
  Millis cpu((times.TotalUserTime.QuadPart + times.TotalKernelTime.QuadPart) / 10000);
  for (const auto& living : members()) cpu -= living.cpu;
  return {std::max(cpu, Millis(0)), memory.PeakProcessMemoryUsed};
}

}  // namespace palms::os
