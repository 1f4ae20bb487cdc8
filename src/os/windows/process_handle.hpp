// A process by its handle, which keeps its pid from being reused. For use inside os/, on Windows.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "os/process.hpp"
#include "os/windows/win32.hpp"

namespace palms::os {

// The exit codes of what PALMS ends, as after SIGTERM and SIGKILL.
constexpr UINT code_when_asked = 143;
constexpr UINT code_when_forced = 137;

// Good for asking and waiting, and for `more`. Empty when the process has ended or is closed to us.
KernelHandle open_process(std::int64_t pid, DWORD more = 0);
KernelHandle open_process(ProcessId id, DWORD more = 0);

ProcessId identity_of(HANDLE process);
// Its `session` is the host of its console, where the system tells.
Process describe_process(HANDLE process);

Delivery terminate_process(ProcessId id, UINT code);

}  // namespace palms::os
