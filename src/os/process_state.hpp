// A closer look at one process, for telling why a run hangs and how much memory it takes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "os/process.hpp"

namespace palms::os {

enum class Activity {
  Unknown,
  Busy,
  Asleep,  // for a set time
  Stopped,
  WaitsForChild,
  WaitsForLock,
  WaitsForInput,
  WaitsForReader,  // of its output
  WaitsForNetwork,
  WaitsForDisk,
  WaitsForEvents,  // on several things at once, as an event loop does
};

Activity activity_of(const Process& process);

// Memory that is shared with other processes counts only in part. It costs more to find out than
// Process::memory_bytes, which it is where the system tells no more.
std::uint64_t own_memory_of(const Process& process);

// Whether it has a handler of its own for a signal such as "SIGINT".
bool catches_signal(const Process& process, std::string_view signal);

// The value that it has now, and not at its start. Empty where the system does not tell.
std::string current_variable_of(const Process& process, std::string_view name);

// Has the system end this process, and all that it starts, before the present one when memory runs
// out. It does nothing where the system has no such choice.
void prefer_as_memory_victim(ProcessId id);

}  // namespace palms::os
