// The forks and exits of chosen processes, from a kqueue on the loop. For use inside os/.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "os/file.hpp"
#include "os/loop.hpp"
#include "os/posix/unix.hpp"

namespace palms::os {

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
