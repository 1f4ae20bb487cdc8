#include "os/process_state.hpp"

#include <fmt/format.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "base/text.hpp"
#include "os/file.hpp"
#include "os/fs.hpp"
#include "os/linux/blocked_call.hpp"
#include "os/posix/unix.hpp"

namespace palms::os {
namespace {

constexpr std::size_t most_proc_file_bytes = std::size_t{16} << 20;
constexpr std::uint64_t most_searched_heap_bytes = std::uint64_t{256} << 20;
constexpr int victim_score = 500;  // as if it held half of all memory on top of its own

std::string proc_text(std::int64_t pid, std::string_view file) {
  return read_file(fmt::format("/proc/{}/{}", pid, file), most_proc_file_bytes).value_or("");
}

std::optional<std::uint64_t> labelled_number(const std::string& text, std::string_view label,
                                             int base) {
  const auto at = text.find(label);
  if (at == std::string::npos) return std::nullopt;
  return std::strtoull(text.c_str() + at + label.size(), nullptr, base);
}

// Numbered as in proc(5).
std::string stat_field(std::int64_t pid, std::string_view file, std::size_t number) {
  const auto text = proc_text(pid, file);
  const auto fields =
      split(std::string_view(text).substr(std::min(text.rfind(") "), text.size())), ' ');
  return number - 2 < fields.size() ? std::string(fields[number - 2]) : "";
}

Activity activity_in(std::int64_t pid, const BlockedCall& call) {
  using enum Activity;
  const auto on_socket = [&](std::uint64_t descriptor) {
    return target_of(pid, descriptor).starts_with("socket:");
  };
  if (call.is_any_of({SYS_wait4, SYS_waitid})) return WaitsForChild;
  if (call.is_any_of({SYS_futex, SYS_flock, SYS_fcntl, SYS_semtimedop})) return WaitsForLock;
  if (call.is_any_of({SYS_accept, SYS_accept4, SYS_connect, SYS_recvfrom, SYS_recvmsg, SYS_sendto,
                      SYS_sendmsg}))
    return WaitsForNetwork;
  if (call.is_any_of({SYS_read, SYS_readv}))
    return on_socket(call.arguments[0]) ? WaitsForNetwork : WaitsForInput;
  if (call.is_any_of({SYS_write, SYS_writev}))
    return on_socket(call.arguments[0]) ? WaitsForNetwork : WaitsForReader;
  if (call.is_any_of({SYS_rt_sigsuspend, SYS_rt_sigtimedwait})) return Unknown;
  const auto awaited = descriptors_awaited_by(pid, call);
  if (!awaited) return Unknown;
  if (awaited->empty()) return Asleep;
  if (std::ranges::count(*awaited, 0) > 0) return WaitsForInput;
  return std::ranges::all_of(*awaited, on_socket) ? WaitsForNetwork : WaitsForEvents;
}

// Adding a variable moves the C library's list of them to the heap. That list is found by its first
// entry, which still points to the first variable that the process started with.
std::uint64_t variable_list_in(std::int64_t pid, const File& memory) {
  const auto first = std::strtoull(stat_field(pid, "stat", 50).c_str(), nullptr, 10);
  const auto maps = proc_text(pid, "maps");
  const auto heap = maps.find("[heap]");
  if (first == 0 || heap == std::string::npos) return 0;
  const std::uint64_t start = std::strtoull(maps.c_str() + maps.rfind('\n', heap) + 1, nullptr, 16);
  const auto end = start + most_searched_heap_bytes;
  std::vector<std::uintptr_t> words(8192);
  const std::span bytes(reinterpret_cast<char*>(words.data()), words.size() * sizeof words[0]);
  for (auto at = start; at < end; at += bytes.size()) {
    const auto read =
        std::span(words).first(memory.read_at(at, bytes).value_or(0) / sizeof words[0]);
    if (read.empty()) break;
    if (const auto found = std::ranges::find(read, first); found != read.end())
      return at + static_cast<std::uint64_t>(found - read.begin()) * sizeof words[0];
  }
  return 0;
}

}  // namespace

Activity activity_of(const Process& process) {
  const auto pid = process.id.pid;
  for (const auto& thread : threads_of(pid)) {
    const auto state = stat_field(pid, fmt::format("task/{}/stat", thread), 3);
    if (state == "R") return Activity::Busy;
    if (state == "T" || state == "t") return Activity::Stopped;
    if (state == "D") return Activity::WaitsForDisk;
  }
  const auto call = blocked_call_of(pid, std::to_string(pid));
  return call && *call ? activity_in(pid, **call) : Activity::Unknown;
}

std::uint64_t own_memory_of(const Process& process) {
  const auto kibibytes = labelled_number(proc_text(process.id.pid, "smaps_rollup"), "\nPss:", 10);
  if (kibibytes) return *kibibytes * 1024;
  return is_running(process.id) ? process.memory_bytes : 0;
}

bool catches_signal(const Process& process, std::string_view signal) {
  const auto caught =
      labelled_number(proc_text(process.id.pid, "status"), "\nSigCgt:", 16).value_or(0);
  return ((caught >> (signal_number(signal) - 1)) & 1) != 0;
}

std::string current_variable_of(const Process& process, std::string_view name) {
  constexpr std::size_t most_variables = 4096;
  const auto memory = File::open(fmt::format("/proc/{}/mem", process.id.pid), File::Mode::Read);
  const auto list = memory ? variable_list_in(process.id.pid, *memory) : 0;
  const auto start = std::string(name) + "=";
  for (std::size_t i = 0; list != 0 && i < most_variables; ++i) {
    std::uintptr_t entry = 0;
    (void)memory->read_at(list + i * sizeof entry, {reinterpret_cast<char*>(&entry), sizeof entry});
    if (entry == 0) break;
    std::array<char, 512> text{};
    (void)memory->read_at(entry, std::span(text).first(text.size() - 1));
    if (const std::string_view setting(text.data()); setting.starts_with(start))
      return std::string(setting.substr(start.size()));
  }
  return {};
}

void prefer_as_memory_victim(ProcessId id) {
  const auto score = File::open(fmt::format("/proc/{}/oom_score_adj", id.pid), File::Mode::Update);
  std::array<char, 16> text{};
  if (!score || !score->read_at(0, std::span(text).first(text.size() - 1))) return;
  const auto raised = std::min<long>(std::strtol(text.data(), nullptr, 10) + victim_score, 1000);
  (void)score->write(std::to_string(raised));
}

}  // namespace palms::os
