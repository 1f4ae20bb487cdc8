#include "os/process.hpp"

#include "os/windows/win32.hpp"
// These need windows.h first.
#include <psapi.h>
#include <shellapi.h>
#include <winternl.h>

#include <array>

#include "os/input_wait.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "os/terminal.hpp"
#include "os/windows/process_handle.hpp"
#include "os/windows_paths.hpp"

namespace palms::os {
namespace {

constexpr auto console_host_class = static_cast<PROCESSINFOCLASS>(49);

struct ProcessTimes {
  std::uint64_t created = 0;  // both in units of 100 ns
  std::uint64_t cpu = 0;
};

ProcessTimes times_of(HANDLE process) {
  std::array<FILETIME, 4> times{};
  GetProcessTimes(process, &times[0], &times[1], &times[2], &times[3]);
  const auto number = [](FILETIME time) {
    return (std::uint64_t{time.dwHighDateTime} << 32) | time.dwLowDateTime;
  };
  return {number(times[0]), number(times[2]) + number(times[3])};
}

template <typename Answer>
Answer ask_about(HANDLE process, PROCESSINFOCLASS question) {
  Answer answer{};
  NtQueryInformationProcess(process, question, &answer, sizeof answer, nullptr);
  return answer;
}

std::string image_name_of(HANDLE process) {
  std::array<wchar_t, 2048> path;
  auto size = static_cast<DWORD>(path.size());
  if (!QueryFullProcessImageNameW(process, 0, path.data(), &size)) return {};
  std::string name(file_name_of(from_wide({path.data(), size})));
  if (windows::extension_of(name) == ".exe") name.resize(name.rfind('.'));
  return name;
}

std::wstring command_line_of(HANDLE process) {
  const auto fetch = [&](const void* from, void* into, std::size_t size) {
    return ReadProcessMemory(process, from, into, size, nullptr) != 0;
  };
  const auto basics = ask_about<PROCESS_BASIC_INFORMATION>(process, ProcessBasicInformation);
  PEB block{};
  RTL_USER_PROCESS_PARAMETERS parameters{};
  if (!fetch(basics.PebBaseAddress, &block, sizeof block) ||
      !fetch(block.ProcessParameters, &parameters, sizeof parameters))
    return {};
  std::wstring line(parameters.CommandLine.Length / sizeof(wchar_t), L'\0');
  if (!fetch(parameters.CommandLine.Buffer, line.data(), line.size() * sizeof(wchar_t))) return {};
  return line;
}

}  // namespace

KernelHandle open_process(std::int64_t pid, DWORD more) {
  KernelHandle process(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE | more, FALSE,
                                   static_cast<DWORD>(pid)));
  // The system ignores the two low bits of a pid.
  if (process && (process.signalled() || GetProcessId(process.get()) != pid)) process.close();
  return process;
}

KernelHandle open_process(ProcessId id, DWORD more) {
  auto process = open_process(id.pid, more);
  if (process && identity_of(process.get()) != id) process.close();
  return process;
}

ProcessId identity_of(HANDLE process) {
  return {GetProcessId(process), times_of(process).created};
}

Process describe_process(HANDLE process) {
  PROCESS_MEMORY_COUNTERS memory{};
  GetProcessMemoryInfo(process, &memory, sizeof memory);
  const auto basics = ask_about<PROCESS_BASIC_INFORMATION>(process, ProcessBasicInformation);
  // The low bits are flags, and the lowest says that the rest is a console's host.
  const auto host = ask_about<ULONG_PTR>(process, console_host_class);
  return {.id = identity_of(process),
          .parent = static_cast<std::int64_t>(basics.InheritedFromUniqueProcessId),
          .session = (host & 1) != 0 ? static_cast<std::int64_t>(host & ~ULONG_PTR{3}) : 0,
          .name = image_name_of(process),
          .cpu = Millis(times_of(process).cpu / 10000),
          .memory_bytes = memory.WorkingSetSize};
}

Delivery terminate_process(ProcessId id, UINT code) {
  const auto process = open_process(id, PROCESS_TERMINATE);
  if (!process) return is_running(id) ? Delivery::Denied : Delivery::Gone;
  // With the right to end it in hand, a failure means that it is ending already.
  TerminateProcess(process.get(), code);
  return Delivery::Sent;
}

// A start time is a calendar time here, so no other boot repeats a ProcessId.
const std::string& pid_scope() {
  static const std::string realm = [] {
    std::array<wchar_t, MAX_COMPUTERNAME_LENGTH + 1> name{};
    auto size = static_cast<DWORD>(name.size());
    GetComputerNameW(name.data(), &size);
    return "windows " + from_wide(name.data());
  }();
  return realm;
}

std::optional<Process> find_process(std::int64_t pid) {
  const auto process = open_process(pid);
  if (!process) return std::nullopt;
  return describe_process(process.get());
}

std::vector<Process> all_processes() {
  std::vector<DWORD> pids(std::size_t{1} << 16);
  DWORD bytes = 0;
  EnumProcesses(pids.data(), static_cast<DWORD>(pids.size() * sizeof(DWORD)), &bytes);
  pids.resize(bytes / sizeof(DWORD));
  std::vector<Process> processes;
  for (const auto pid : pids) {
    if (auto process = find_process(pid)) processes.push_back(std::move(*process));
  }
  return processes;
}

// Nearly every process has a console, if only a hidden one. A terminal is one that a stream uses.
Process own_process() {
  auto self = describe_process(GetCurrentProcess());
  self.has_terminal = terminal_size(standard_input()) || terminal_size(standard_error());
  return self;
}

std::vector<std::string> arguments_of(std::int64_t pid) {
  std::wstring line;
  if (pid == GetCurrentProcessId()) {
    line = GetCommandLineW();
  } else if (const auto process = open_process(pid, PROCESS_VM_READ)) {
    line = command_line_of(process.get());
  }
  int count = 0;
  wchar_t** words = line.empty() ? nullptr : CommandLineToArgvW(line.c_str(), &count);
  std::vector<std::string> arguments;
  arguments.reserve(static_cast<std::size_t>(count));
  for (int place = 0; place < count; ++place) arguments.push_back(from_wide(words[place]));
  LocalFree(static_cast<void*>(words));
  return arguments;
}

// Only the innermost job can be asked.
bool confined_to_call() {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  QueryInformationJobObject(nullptr, JobObjectExtendedLimitInformation, &limits, sizeof limits,
                            nullptr);
  const auto flags = limits.BasicLimitInformation.LimitFlags;
  return (flags & JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE) != 0 &&
         (flags & (JOB_OBJECT_LIMIT_BREAKAWAY_OK | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK)) == 0;
}

// Windows fails an allocation, and kills nothing.
std::optional<std::uint64_t> out_of_memory_kills() {
  return std::nullopt;
}

// Lists show the name of the program's file, which cannot be changed.
void set_own_name(std::string_view /*name*/) {}

// Windows does not show what a process waits for.
InputWait input_wait_of(const std::vector<Process>& /*processes*/, int /*descriptor*/) {
  return InputWait::Maybe;
}

std::uint64_t pipe_of(std::int64_t /*pid*/, int /*descriptor*/) {
  return 0;
}

}  // namespace palms::os
