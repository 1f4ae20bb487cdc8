// What the client is told when a shell call has ended: an exit code, and rarely a few lines.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "task/record.hpp"

namespace palms::agents {

// A signal that stopped the run through the prefix, and that no declaration covered.
struct UndeclaredSignal {
  std::string name;
  int exit_code = 0;
  bool from_outside = false;  // its sender is known not to be part of the call
};

struct CallFacts {
  bool runs_kill = false;
  std::uint64_t output_bytes = 0;
  bool output_refused = false;
  std::optional<UndeclaredSignal> signal;
};

struct CallEnding {
  int exit_code = 0;
  std::string remarks;  // whole lines, to follow the command's output
};

// `record` is a live one only when the command could not be stopped.
CallEnding ending_of(const task::Record& record, const CallFacts& facts);

}  // namespace palms::agents
