// What the macOS code shares: the kernel's lists of processes and descriptors, and process events.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "os/file.hpp"
#include "os/loop.hpp"
#include "os/tree_tracker.hpp"
#include "os/unix.hpp"

namespace palms::os {

// Without CPU time and memory, which cost a call for each process.
std::vector<ProcessTable::Row> process_rows();
void add_usage(Process& process);

// A kqueue on the loop.
class ProcessEvents {
 public:
  // `on_events` gets the NOTE_ flags of all that happened, together. It may destroy this object.
  ProcessEvents(Loop& loop, std::function<void(std::uint32_t)> on_events);

  // Returns 0 or an errno. A process that is already exiting gives ESRCH.
  int watch(std::int64_t pid, std::uint32_t notes) const;

 private:
  void deliver() const;

  File queue_;
  int error_;
  std::function<void(std::uint32_t)> on_events_;
  std::optional<ReadWatch> readable_;
};

}  // namespace palms::os
