#include "os/process_state.hpp"

#include <libproc.h>
#include <sys/resource.h>
#include <sys/sysctl.h>

#include <array>
#include <optional>

#include "os/posix/unix.hpp"

namespace palms::os {
namespace {

std::optional<kinfo_proc> kernel_entry_of(const Process& process) {
  std::array<int, 4> question{CTL_KERN, KERN_PROC, KERN_PROC_PID, static_cast<int>(process.id.pid)};
  kinfo_proc entry{};
  std::size_t size = sizeof entry;
  if (sysctl(question.data(), question.size(), &entry, &size, nullptr, 0) != 0 || size == 0)
    return std::nullopt;
  return entry;
}

}  // namespace

Activity activity_of(const Process& process) {
  const auto entry = kernel_entry_of(process);
  return entry && entry->kp_proc.p_stat == SSTOP ? Activity::Stopped : Activity::Unknown;
}

std::uint64_t own_memory_of(const Process& process) {
  rusage_info_v2 usage{};
  const bool told = proc_pid_rusage(static_cast<int>(process.id.pid), RUSAGE_INFO_V2,
                                    reinterpret_cast<rusage_info_t*>(&usage)) == 0;
  return told ? usage.ri_phys_footprint : process.memory_bytes;
}

bool catches_signal(const Process& process, std::string_view signal) {
  const auto entry = kernel_entry_of(process);
  return entry && ((entry->kp_proc.p_sigcatch >> (signal_number(signal) - 1)) & 1) != 0;
}

std::string current_variable_of(const Process& /*process*/, std::string_view /*name*/) {
  return {};
}

void prefer_as_memory_victim(ProcessId /*id*/) {}

}  // namespace palms::os
