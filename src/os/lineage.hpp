// Keeps hold of this process's descendants, in the way that the system allows. For use inside os/.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "os/loop.hpp"
#include "os/process.hpp"

namespace palms::os {

class Lineage {
 public:
  // `on_change` is for the ends of descendants that send this process no SIGCHLD.
  Lineage(Loop& loop, const std::function<void()>& on_change);

  // Takes note of a child that has not been waited for, and returns its identity.
  ProcessId add(pid_t child);
  // Each parent before its children.
  std::vector<Process> members() const;
};

std::uint64_t peak_memory_bytes(const rusage& usage);

}  // namespace palms::os
