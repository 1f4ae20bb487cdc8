#include "os/process_state.hpp"

#include "os/windows/process_handle.hpp"
// This needs windows.h first.
#include <psapi.h>

#include <algorithm>

namespace palms::os {

Activity activity_of(const Process& /*process*/) {
  return Activity::Unknown;
}

// The working set has the pages of shared libraries, and the commit charge those never touched.
std::uint64_t own_memory_of(const Process& process) {
  const auto handle = open_process(process.id);
  PROCESS_MEMORY_COUNTERS memory{};
  if (!handle || GetProcessMemoryInfo(handle.get(), &memory, sizeof memory) == 0)
    return process.memory_bytes;
  return std::min(memory.WorkingSetSize, memory.PagefileUsage);
}

bool catches_signal(const Process& /*process*/, std::string_view /*signal*/) {
  return false;
}

std::string current_variable_of(const Process& /*process*/, std::string_view /*name*/) {
  return {};
}

void prefer_as_memory_victim(ProcessId /*id*/) {}

}  // namespace palms::os
