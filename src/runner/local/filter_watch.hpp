// Tells which of a command's leftovers are filters, as in `exec > >(ts)` or `> >(gzip >f)`, and
// whether they still work. The shell does not wait for them, though they hold the end of its
// output.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "base/time.hpp"
#include "os/process.hpp"

namespace palms::runner {

class FilterWatch {
 public:
  struct Sorted {
    std::vector<os::Process> filters;  // with their children
    std::vector<os::Process> others;
  };

  // `input_pipe` is the command's own, which any of its processes may have inherited.
  explicit FilterWatch(std::uint64_t input_pipe = 0) : input_pipe_(input_pipe) {}

  // A filter reads a pipe, and was not put in the background. Parents come before their children.
  Sorted sort(const std::vector<os::Process>& leftovers);
  // False once they have been idle for some seconds, or have had their time.
  bool still_work(const std::vector<os::Process>& filters, Millis now);

 private:
  std::uint64_t input_pipe_;
  std::set<os::ProcessId> known_;
  std::optional<Millis> began_;
  Millis last_progress_{};
  std::int64_t progress_ = 0;
};

}  // namespace palms::runner
