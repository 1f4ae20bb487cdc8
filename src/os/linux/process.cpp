// Reads /proc. Its pids are used throughout, also where it was mounted for an outer PID namespace.
#include "os/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <ctime>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/posix/unix.hpp"

namespace palms::os {
namespace {

constexpr std::size_t most_proc_bytes = std::size_t{4} << 20;
constexpr std::int64_t keyboard_signals = (1 << (SIGINT - 1)) | (1 << (SIGQUIT - 1));
constexpr std::string_view first_pid_namespace = "pid:[4026531836]";

std::int64_t proc_number(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

Millis from_ticks(std::int64_t ticks) {
  return Millis(ticks * 1000 / sysconf(_SC_CLK_TCK));
}

std::optional<Process> read_stat(int folder, const char* path) {
  const File file(openat(folder, path, O_RDONLY | O_CLOEXEC));
  std::array<char, 1024> buffer;
  const std::string_view text(buffer.data(), file ? file.read(buffer).value_or(0) : 0);
  // The name may hold spaces and brackets; the last bracket ends it.
  const auto open = text.find('(');
  const auto close = text.rfind(") ");
  if (open == std::string_view::npos || close == std::string_view::npos) return std::nullopt;
  const auto fields = split(text.substr(close + 2), ' ');
  if (fields.size() < 31) return std::nullopt;
  const auto field = [&](std::size_t number) {
    return proc_number(fields[number - 3]);
  };  // proc(5)
  // A process whose first thread has ended shows as a zombie while the others run on.
  if ((fields[0] == "Z" || fields[0] == "X") && field(20) <= 1) return std::nullopt;
  return Process{.id = {proc_number(text), static_cast<std::uint64_t>(field(22))},
                 .parent = field(4),
                 .group = field(5),
                 .session = field(6),
                 .name = std::string(text.substr(open + 1, close - open - 1)),
                 .has_terminal = field(7) != 0,
                 .cpu = from_ticks(field(14) + field(15) + field(16) + field(17)),
                 .memory_bytes = static_cast<std::uint64_t>(field(24) * sysconf(_SC_PAGESIZE)),
                 .in_background = (field(33) & keyboard_signals) == keyboard_signals};
}

std::vector<std::string> nul_separated(std::int64_t pid, std::string_view file) {
  auto text = read_file(fmt::format("/proc/{}/{}", pid, file), most_proc_bytes).value_or("");
  while (text.ends_with('\0')) text.pop_back();
  if (text.empty()) return {};
  const auto parts = split(text, '\0');
  return {parts.begin(), parts.end()};
}

bool is_passing_wrapper(const Process& process) {
  static constexpr std::array<std::string_view, 5> wrappers{"bwrap", "unshare", "timeout", "env",
                                                            "palms"};
  return is_shell(process) || std::ranges::find(wrappers, process.name) != wrappers.end();
}

}  // namespace

const std::string& pid_scope() {
  static const std::string realm =
      fmt::format("{} {}", trim(read_file("/proc/sys/kernel/random/boot_id", 256).value_or("")),
                  read_link("/proc/self/ns/pid").value_or(""));
  return realm;
}

std::optional<Process> find_process(std::int64_t pid) {
  if (pid <= 0) return std::nullopt;
  return read_stat(AT_FDCWD, fmt::format("/proc/{}/stat", pid).c_str());
}

std::vector<Process> all_processes() {
  std::vector<Process> processes;
  for (const auto& name : names_in("/proc").value_or(std::vector<std::string>())) {
    if (auto process = find_process(proc_number(name))) processes.push_back(std::move(*process));
  }
  return processes;
}

Process own_process() {
  return read_stat(AT_FDCWD, "/proc/self/stat").value_or(Process{});
}

std::vector<std::string> arguments_of(std::int64_t pid) {
  return nul_separated(pid, "cmdline");
}

bool has_variable(std::int64_t pid, std::string_view setting) {
  const auto settings = nul_separated(pid, "environ");
  return std::ranges::find(settings, setting) != settings.end();
}

std::uint64_t pipe_of(std::int64_t pid, int descriptor) {
  constexpr std::string_view label = "pipe:[";
  const auto target = read_link(fmt::format("/proc/{}/fd/{}", pid, descriptor)).value_or("");
  return target.starts_with(label)
             ? static_cast<std::uint64_t>(proc_number(target.substr(label.size())))
             : 0;
}

Delivery send_signal(ProcessId id, std::string_view signal) {
  // The open folder stays tied to one process, so the check and the signal cannot come apart.
  const File folder(
      open(fmt::format("/proc/{}", id.pid).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const auto process = folder ? read_stat(folder.descriptor(), "stat") : std::nullopt;
  if (!process || process->id != id) return Delivery::Gone;
  const int number = signal_number(signal);
  auto result = syscall(SYS_pidfd_send_signal, folder.descriptor(), number, nullptr, 0);
  // Kernels before 5.1 lack the call, and old container profiles answer it with EPERM.
  if (result != 0 && (errno == ENOSYS || errno == EPERM) && own_process().id.pid == getpid()) {
    result = kill(static_cast<pid_t>(id.pid), number);
  }
  if (result == 0) return Delivery::Sent;
  return errno == ESRCH ? Delivery::Gone : Delivery::Denied;
}

bool confined_to_call() {
  if (pid_scope().ends_with(first_pid_namespace)) return false;
  const auto self = own_process();
  if (self.id.pid != getpid()) return true;  // a container would have mounted its own /proc
  auto line = ancestors_of(self);
  if (self.id.pid == 1) return true;
  if (line.empty() || line.back().id.pid != 1) return false;
  timespec uptime{};
  clock_gettime(CLOCK_BOOTTIME, &uptime);
  const auto age = std::chrono::seconds(uptime.tv_sec) -
                   from_ticks(static_cast<std::int64_t>(line.back().id.started));
  // A container's first process is old, or is more than a shell that runs this one call.
  return age < std::chrono::seconds(2) ||
         (!self.has_terminal && std::ranges::all_of(line, is_passing_wrapper));
}

std::optional<std::uint64_t> out_of_memory_kills() {
  constexpr std::string_view label = "\noom_kill ";
  const auto text = read_file("/proc/vmstat", most_proc_bytes).value_or("");
  const auto at = text.find(label);
  if (at == std::string::npos) return std::nullopt;
  return proc_number(std::string_view(text).substr(at + label.size()));
}

void set_own_name(std::string_view name) {
  prctl(PR_SET_NAME, std::string(name).c_str());
}

}  // namespace palms::os
