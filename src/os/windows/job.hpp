// Job Objects, which hold a tree however its members detach. For use inside os/, on Windows.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "os/process.hpp"
#include "os/windows/win32.hpp"

namespace palms::os {

// A name lasts as long as some handle to its job is open.
std::wstring keeper_job_name(ProcessId keeper);
std::wstring tree_job_name(ProcessId child);

// Its members cannot leave it, and show no dialog when they crash. An empty name makes none.
Result<KernelHandle> make_job(const std::wstring& name);
KernelHandle open_job(const std::wstring& name);  // empty unless it is this user's
bool set_kill_on_close(const KernelHandle& job, bool kill);

using OpenProcesses = std::map<ProcessId, KernelHandle>;

// Adds the job's living members. No fork slips past: none is found only when none is left.
void add_members(HANDLE job, OpenProcesses& members);

// Each parent before its children, and without the hosts of consoles. A `parent` is a true one or
// 0, and a `session` is the oldest living ancestor on the same console.
std::vector<Process> as_tree(const OpenProcesses& members);

}  // namespace palms::os
