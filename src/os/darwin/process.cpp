// Reads the kernel's process list through sysctl, which unlike libproc also shows those of other
// users. A start time is in microseconds.
#include "os/process.hpp"

#include <libproc.h>
#include <mach/mach_time.h>
#include <sys/resource.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <span>

#include "base/text.hpp"
#include "os/darwin/process.hpp"
#include "os/input_wait.hpp"
#include "os/posix/unix.hpp"

namespace palms::os {
namespace {

constexpr sigset_t keyboard_signals = (1U << (SIGINT - 1)) | (1U << (SIGQUIT - 1));

// The kernel's PROC_PIDUNIQIDENTIFIERINFO, which the SDK leaves out. If a release drops it, the
// tracker goes by its other ties.
constexpr int serials_flavor = 17;
struct Serials {
  std::array<std::uint8_t, 16> program;
  std::uint64_t own;
  std::uint64_t parent;
  std::array<std::uint64_t, 3> others;
};
static_assert(sizeof(Serials) == 56);

// An answer can grow between the question for its size and the one for itself.
template <typename Item>
std::vector<Item> ask_kernel(std::span<int> name) {
  constexpr int most_tries = 8;
  const auto length = static_cast<unsigned>(name.size());
  for (int tries = 0; tries < most_tries; ++tries) {
    std::size_t size = 0;
    if (sysctl(name.data(), length, nullptr, &size, nullptr, 0) != 0) break;
    std::vector<Item> items((size + (size / 4)) / sizeof(Item) + 16);
    size = items.size() * sizeof(Item);
    if (sysctl(name.data(), length, items.data(), &size, nullptr, 0) == 0) {
      items.resize(size / sizeof(Item));
      return items;
    }
    if (errno != ENOMEM) break;
  }
  return {};
}

std::vector<kinfo_proc> entries_by(int key, std::int64_t number) {
  std::array name{CTL_KERN, KERN_PROC, key, static_cast<int>(number)};
  return ask_kernel<kinfo_proc>(name);
}

std::vector<std::int64_t> pids_by(std::uint32_t key, std::int64_t number) {
  const auto ask = [&](pid_t* into, std::size_t room) {
    const int bytes = proc_listpids(key, static_cast<std::uint32_t>(number), into,
                                    static_cast<int>(room * sizeof(pid_t)));
    return static_cast<std::size_t>(std::max(bytes, 0)) / sizeof(pid_t);
  };
  std::vector<pid_t> pids((ask(nullptr, 0) * 2) + 1);
  pids.resize(std::min(ask(pids.data(), pids.size()), pids.size()));
  return {pids.begin(), pids.end()};
}

// None in a sandbox such as Codex's.
std::vector<kinfo_proc> every_entry() {
  std::array name{CTL_KERN, KERN_PROC, KERN_PROC_ALL};
  auto entries = ask_kernel<kinfo_proc>(name);
  std::erase_if(entries, [](const kinfo_proc& entry) { return entry.kp_proc.p_pid <= 0; });
  return entries;
}

// The event for an exit comes a little before the process is a zombie.
bool has_ended(const kinfo_proc& entry) {
  return entry.kp_proc.p_stat == SZOMB || (entry.kp_proc.p_flag & P_WEXIT) != 0;
}

Process process_from(const kinfo_proc& entry) {
  const auto& own = entry.kp_proc;
  const auto started = (static_cast<std::uint64_t>(own.p_starttime.tv_sec) * 1'000'000) +
                       static_cast<std::uint64_t>(own.p_starttime.tv_usec);
  return {.id = {own.p_pid, started},
          .parent = entry.kp_eproc.e_ppid,
          .group = entry.kp_eproc.e_pgid,
          .session = std::max(getsid(own.p_pid), 0),
          .name = std::string(own.p_comm, strnlen(own.p_comm, sizeof own.p_comm)),
          .has_terminal = entry.kp_eproc.e_tdev != -1,
          .in_background = (own.p_sigignore & keyboard_signals) == keyboard_signals};
}

struct StartStrings {
  std::vector<std::string> arguments;
  std::vector<std::string> settings;
};

// The answer is the count of arguments, the program's path, padding, and then the strings.
StartStrings start_strings_of(std::int64_t pid) {
  std::array name{CTL_KERN, KERN_PROCARGS2, static_cast<int>(pid)};
  // With too little room the kernel gives the end of the strings, and no error.
  std::string bytes(static_cast<std::size_t>(sysconf(_SC_ARG_MAX)), '\0');
  std::size_t size = bytes.size();
  int count = 0;
  if (sysctl(name.data(), name.size(), bytes.data(), &size, nullptr, 0) != 0 || size < sizeof count)
    return {};
  std::memcpy(&count, bytes.data(), sizeof count);
  const auto text = std::string_view(bytes).substr(sizeof count, size - sizeof count);
  const auto first = text.find_first_not_of('\0', text.find('\0'));
  if (first == std::string_view::npos) return {};
  StartStrings strings;
  for (const auto part : split(text.substr(first), '\0')) {
    if (count-- > 0) {
      strings.arguments.emplace_back(part);
    } else if (!part.empty()) {
      strings.settings.emplace_back(part);
    }
  }
  // A title that is written over the arguments leaves empty ones behind it.
  while (!strings.arguments.empty() && strings.arguments.back().empty())
    strings.arguments.pop_back();
  return strings;
}

std::vector<ProcessTable::Row> rows_from(const std::vector<kinfo_proc>& entries) {
  std::vector<ProcessTable::Row> rows;
  for (const auto& entry : entries) {
    constexpr std::uint64_t zombies_too = 1;
    Serials serials{};
    if (proc_pidinfo(entry.kp_proc.p_pid, serials_flavor, zombies_too, &serials, sizeof serials) !=
        sizeof serials) {
      serials = {};
    }
    rows.push_back({process_from(entry), serials.own, serials.parent, has_ended(entry),
                    (entry.kp_proc.p_flag & P_TRACED) != 0});
  }
  return rows;
}

}  // namespace

std::vector<ProcessTable::Row> process_rows() {
  return rows_from(every_entry());
}

std::vector<ProcessTable::Row> process_rows_numbered(std::int64_t number) {
  auto entries = entries_by(KERN_PROC_PGRP, number);
  for (const auto& entry : entries_by(KERN_PROC_PID, number)) entries.push_back(entry);
  return rows_from(entries);
}

std::vector<std::int64_t> child_pids_of(std::int64_t pid) {
  return pids_by(PROC_PPID_ONLY, pid);
}

// Times come in the clock's ticks, which on arm64 are not nanoseconds.
void add_usage(Process& process) {
  rusage_info_v2 usage{};
  mach_timebase_info_data_t tick{};
  if (proc_pid_rusage(static_cast<int>(process.id.pid), RUSAGE_INFO_V2,
                      reinterpret_cast<rusage_info_t*>(&usage)) != 0 ||
      mach_timebase_info(&tick) != KERN_SUCCESS) {
    return;
  }
  const auto ticks = usage.ri_user_time + usage.ri_system_time + usage.ri_child_user_time +
                     usage.ri_child_system_time;
  process.cpu = Millis(ticks / tick.denom * tick.numer / 1'000'000);
  process.memory_bytes = usage.ri_resident_size;
}

const std::string& pid_scope() {
  static const std::string realm = [] {
    std::array<char, 64> boot{};
    std::size_t size = boot.size() - 1;
    sysctlbyname("kern.bootsessionuuid", boot.data(), &size, nullptr, 0);
    return std::string(boot.data());
  }();
  return realm;
}

std::optional<Process> find_process(std::int64_t pid) {
  if (pid <= 0 || pid > std::numeric_limits<pid_t>::max()) return std::nullopt;
  std::array name{CTL_KERN, KERN_PROC, KERN_PROC_PID, static_cast<int>(pid)};
  kinfo_proc entry{};
  std::size_t size = sizeof entry;
  // A pid that nobody has gives an empty answer, and no error.
  if (sysctl(name.data(), name.size(), &entry, &size, nullptr, 0) != 0 || size != sizeof entry ||
      has_ended(entry)) {
    return std::nullopt;
  }
  auto process = process_from(entry);
  add_usage(process);
  return process;
}

std::vector<Process> all_processes() {
  std::vector<Process> processes;
  for (const auto& entry : every_entry()) {
    if (!has_ended(entry)) add_usage(processes.emplace_back(process_from(entry)));
  }
  if (!processes.empty()) return processes;
  for (const auto pid : pids_by(PROC_ALL_PIDS, 0)) {
    if (auto process = find_process(pid)) processes.push_back(std::move(*process));
  }
  return processes;
}

Process own_process() {
  return find_process(getpid()).value_or(Process{});
}

std::vector<std::string> arguments_of(std::int64_t pid) {
  return start_strings_of(pid).arguments;
}

bool has_variable(std::int64_t pid, std::string_view setting) {
  const auto settings = start_strings_of(pid).settings;
  return std::ranges::find(settings, setting) != settings.end();
}

// There is no handle for a process. To hit a stranger, this one would have to end and its pid be
// given out again between two system calls.
std::uint64_t pipe_of(std::int64_t pid, int descriptor) {
  pipe_fdinfo info{};
  const int size =
      proc_pidfdinfo(static_cast<int>(pid), descriptor, PROC_PIDFDPIPEINFO, &info, sizeof info);
  return size == sizeof info ? info.pipeinfo.pipe_handle : 0;
}

Delivery send_signal(ProcessId id, std::string_view signal) {
  const int number = signal_number(signal);
  if (!is_running(id)) return Delivery::Gone;
  if (kill(static_cast<pid_t>(id.pid), number) == 0) return Delivery::Sent;
  return errno == ESRCH ? Delivery::Gone : Delivery::Denied;
}

bool confined_to_call() {
  return false;  // macOS has neither PID namespaces nor jobs
}

std::optional<std::uint64_t> out_of_memory_kills() {
  return std::nullopt;
}

// ps shows the first argument anyway. This is the name in the system's logs.
void set_own_name(std::string_view name) {
  static std::string kept;
  kept = name;
  setprogname(kept.c_str());
}

// macOS shows a system call in progress only to a debugger.
InputWait input_wait_of(const std::vector<Process>& processes, int /*descriptor*/) {
  return processes.empty() ? InputWait::No : InputWait::Maybe;
}

}  // namespace palms::os
