// Other processes. One is known by its pid and start time together, never by a bare pid.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"

namespace palms::os {

struct ProcessId {
  std::int64_t pid = 0;
  std::uint64_t started = 0;  // in the system's own unit

  auto operator<=>(const ProcessId&) const = default;
};

struct Process {
  ProcessId id;
  std::int64_t parent = 0;
  std::int64_t group = 0;
  std::int64_t session = 0;
  std::string name;
  bool has_terminal = false;
  Millis cpu{};  // its own, and that of the children it has waited for
  std::uint64_t memory_bytes = 0;
  bool in_background = false;  // it ignores SIGINT and SIGQUIT, as a script's `&` makes it
};

// A ProcessId means something only within its realm: this boot and this set of pids.
const std::string& pid_scope();

// None of these sees a process that has exited, even if it has not been waited for.
std::optional<Process> find_process(std::int64_t pid);
std::vector<Process> all_processes();
Process own_process();
bool is_running(ProcessId id);

std::vector<std::string> arguments_of(std::int64_t pid);
// Whether a process was started with this "NAME=value" in its environment.
bool has_variable(std::int64_t pid, std::string_view setting);

// A number for the pipe that a process has open as that descriptor. It is 0 for anything else, and
// where the system does not tell.
std::uint64_t pipe_of(std::int64_t pid, int descriptor);

enum class Delivery { Sent, Gone, Denied };
// Never reaches another process that has taken the pid.
Delivery send_signal(ProcessId id, std::string_view signal);
// The polite stop, for all of them at once. It reaches no process but these.
void ask_to_end(const std::vector<ProcessId>& processes, std::string_view signal);

// The nearest first.
std::vector<Process> ancestors_of(const Process& process);
// Those of `processes` that are below one of `roots`. A parent comes before its children.
std::vector<Process> descendants_of(std::vector<std::int64_t> roots,
                                    const std::vector<Process>& processes);
bool is_shell(const Process& process);

// Whether everything that this process starts is likely to end together with the present call,
// because it is inside a PID namespace or job that was made for that call.
bool confined_to_call();

// How many processes the system has killed for lack of memory since it booted, where it counts.
std::optional<std::uint64_t> out_of_memory_kills();

// The name that lists of processes show for this one.
void set_own_name(std::string_view name);

}  // namespace palms::os
