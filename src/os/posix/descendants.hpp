// Keeps hold of this process's descendants, in the way that the system allows. For use inside os/.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "os/loop.hpp"
#include "os/process.hpp"

namespace palms::os {

class Descendants {
 public:
  // `on_change` is for the ends of descendants that send this process no SIGCHLD.
  Descendants(Loop& loop, const std::function<void()>& on_change);
  ~Descendants();

  // Takes note of a child that has not been waited for, and returns its identity.
  ProcessId add(pid_t child, const std::string& mark);
  // Waits for one child that has ended, and returns its pid. 0 or less when there is none.
  pid_t reap(int& status);
  // Each parent before its children.
  std::vector<Process> members() const;
  // See ProcessTree::freeze.
  void freeze(const std::function<std::vector<Process>()>& choose);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

std::uint64_t peak_memory_bytes(const rusage& usage);

}  // namespace palms::os
