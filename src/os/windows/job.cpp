#include "os/windows/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "os/windows/process_handle.hpp"

namespace palms::os {
namespace {

constexpr int most_job_scans = 1000;

std::wstring job_name(std::string_view kind, ProcessId id) {
  return to_wide(fmt::format(R"(Global\palms-{}-{}-{})", kind, id.pid, id.started));
}

std::vector<ULONG_PTR> pids_in(HANDLE job) {
  constexpr auto head =
      offsetof(JOBOBJECT_BASIC_PROCESS_ID_LIST, ProcessIdList) / sizeof(ULONG_PTR);
  for (std::vector<ULONG_PTR> answer(64);; answer.resize(answer.size() * 4)) {
    auto* list = reinterpret_cast<JOBOBJECT_BASIC_PROCESS_ID_LIST*>(answer.data());
    if (QueryInformationJobObject(job, JobObjectBasicProcessIdList, list,
                                  static_cast<DWORD>(answer.size() * sizeof(ULONG_PTR)), nullptr)) {
      return {answer.begin() + head, answer.begin() + head + list->NumberOfProcessIdsInList};
    }
    if (GetLastError() != ERROR_MORE_DATA) return {};
  }
}

bool is_listed(const std::vector<ULONG_PTR>& pids, std::int64_t pid) {
  return std::ranges::find(pids, static_cast<ULONG_PTR>(pid)) != pids.end();
}

// A console's host joins the job of its first client, and leaves by itself after its last.
bool is_console_host(const Process& process) {
  return lower_ascii(process.name) == "conhost";
}

// The orphans in an inner tree count as children of its head, as they would under a subreaper.
// The youngest head comes first, since it is the innermost.
void adopt_orphans(std::map<std::int64_t, Process>& processes, const OpenProcesses& members) {
  std::vector<ProcessId> heads;
  for (const auto& [id, handle] : members) heads.push_back(id);
  std::ranges::sort(heads, std::greater(), &ProcessId::started);
  for (const auto head : heads) {
    const auto job = open_job(keeper_job_name(head));
    if (!job || !processes.contains(head.pid)) continue;
    const auto inside = pids_in(job.get());
    for (auto& [pid, process] : processes) {
      if (process.parent == 0 && is_listed(inside, pid)) process.parent = head.pid;
    }
  }
}

}  // namespace

std::wstring keeper_job_name(ProcessId keeper) {
  return job_name("family", keeper);
}

std::wstring tree_job_name(ProcessId child) {
  return job_name("tree", child);
}

Result<KernelHandle> make_job(const std::wstring& name) {
  auto* attributes = private_to_user();
  SetLastError(ERROR_SUCCESS);
  KernelHandle job(CreateJobObjectW(attributes, name.empty() ? nullptr : name.c_str()));
  if (!job || GetLastError() == ERROR_ALREADY_EXISTS || !set_kill_on_close(job, false))
    return last_failure("make a job object");
  return job;
}

KernelHandle open_job(const std::wstring& name) {
  KernelHandle job(OpenJobObjectW(JOB_OBJECT_QUERY | READ_CONTROL, FALSE, name.c_str()));
  if (job && !is_owned_by_user(job.get())) job.close();
  return job;
}

// Breaking away is not allowed: Cygwin and Git Bash would do it for every program that they start.
bool set_kill_on_close(const KernelHandle& job, bool kill) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION | (kill ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : 0);
  return SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits,
                                 sizeof limits) != 0;
}

// A pid that is listed after it was opened is a member's, since the handle keeps it from being
// reused. One that was missed may have started another first, which the next list then shows.
void add_members(HANDLE job, OpenProcesses& members) {
  std::set<ULONG_PTR> tried;
  auto pids = pids_in(job);
  for (int scan = 0; scan < most_job_scans; ++scan) {
    std::vector<KernelHandle> opened;
    for (const auto pid : pids) {
      if (tried.insert(pid).second) opened.push_back(open_process(static_cast<std::int64_t>(pid)));
    }
    if (opened.empty()) return;
    pids = pids_in(job);
    for (auto& process : opened) {
      const auto id = identity_of(process.get());
      if (process && is_listed(pids, id.pid)) members.try_emplace(id, std::move(process));
    }
  }
}

std::vector<Process> as_tree(const OpenProcesses& members) {
  std::map<std::int64_t, Process> living;
  for (const auto& [id, handle] : members) {
    auto process = describe_process(handle.get());
    if (!is_console_host(process)) living.emplace(id.pid, std::move(process));
  }
  for (auto& [pid, process] : living) {
    // A parent's pid stays in its child after the parent has gone, and may be another's by now.
    const auto parent = living.find(process.parent);
    if (parent == living.end() || parent->second.id.started > process.id.started)
      process.parent = 0;
  }
  adopt_orphans(living, members);
  std::vector<Process> all;
  all.reserve(living.size());
  for (const auto& [pid, process] : living) all.push_back(process);
  auto tree = descendants_of({0}, all);
  std::map<std::int64_t, std::int64_t> sessions;
  for (auto& process : tree) {
    const bool stayed = process.parent != 0 && living.at(process.parent).session == process.session;
    process.session = sessions[process.id.pid] = stayed ? sessions[process.parent] : process.id.pid;
  }
  return tree;
}

}  // namespace palms::os
