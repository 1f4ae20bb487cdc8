// The processes that this one starts and all that descend from them, however they detach.
// A process has one ProcessTree, which then does all of its starting and waiting.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "os/file.hpp"
#include "os/loop.hpp"
#include "os/process.hpp"
#include "os/pty.hpp"
#include "os/system.hpp"

namespace palms::os {

struct Exit {
  std::int64_t code = 0;  // 128 + n after signal n
  std::string signal;     // only when the system said so
  std::string crash;      // the fault that ended it, such as "SIGSEGV"
};

struct Program {
  std::vector<std::string> arguments;  // the first is looked up in the environment's PATH
  Environment environment;
  std::string folder;
  const File* input = nullptr;  // null: empty
  const File* output = nullptr;
  const File* errors = nullptr;
  const Pty* terminal = nullptr;             // in place of all three
  const File* extra = nullptr;               // descriptor 3, on POSIX systems
  std::vector<std::string> ignored_signals;  // all others have their default action
  std::string mark;  // a "NAME=value" that only its own tree inherits, or empty
};

// Errc::Unsupported for a signal that this system cannot send.
Result<> check_stop_signal(std::string_view name);

struct ResourceUsage {
  Millis cpu{};
  std::uint64_t peak_memory_bytes = 0;  // of the largest single process
};

class ProcessTree {
 public:
  // `on_change` comes after any member that had no parent left in the tree has ended.
  ProcessTree(Loop& loop, std::function<void()> on_change);
  ~ProcessTree();

  // Starts a child in a session of its own. It runs none of the program before `on_forked` has
  // returned, and never if this process dies first. Errc::NotFound means the program is missing.
  Result<ProcessId> start(const Program& program, const std::function<void(ProcessId)>& on_forked,
                          std::function<void(const Exit&)> on_exit);

  // Reports, now, the exits that have happened and that the loop has not yet come to. Says
  // whether there were any, those of orphans included.
  bool collect();

  // The living members, each parent before its children.
  std::vector<Process> members() const;

  // For just before a forced end. Where a member could fork its way out of the tree, it suspends
  // those that `choose` names until no new one is named. Elsewhere it does nothing.
  void freeze(const std::function<std::vector<Process>()>& choose);

  // Signals a child's whole process group in one step, which no fork can slip past. It does
  // nothing, and returns false, once that child's exit has been collected, or where the system has
  // no such step.
  bool signal_group(ProcessId child, std::string_view signal) const;

  // By the members that have ended.
  ResourceUsage usage() const;

  // What all members, living or ended, have written besides `output_bytes` to their standard
  // streams. Only its growth has a meaning. Empty when the system cannot tell just now.
  std::optional<std::int64_t> bytes_written(std::uint64_t output_bytes) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace palms::os
