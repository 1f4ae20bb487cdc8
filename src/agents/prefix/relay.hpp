// Carries a run's raw output to this process's standard streams, in the order that it came.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "base/time.hpp"

namespace palms::agents {

class OutputRelay {
 public:
  void add(std::string bytes, bool errors);
  bool empty() const { return backlog_.empty(); }

  // Writes the backlog, at the reader's pace. Without `timeout` a signal ends that early; with it,
  // a reader that takes nothing for so long gets no more.
  void flush(std::optional<Millis> timeout);
  // Adds lines of PALMS's own to the backlog, for standard error.
  void add_remarks(std::string lines);

  std::uint64_t total_bytes() const { return total_bytes_; }
  // Whether bytes were lost to a fault, such as a full disk.
  bool refused() const { return refused_; }

  std::function<void(bool errors)> on_reader_gone;

 private:
  struct Chunk {
    std::string bytes;
    bool errors = false;
  };

  bool& abandoned(bool errors) { return errors ? errors_abandoned_ : output_abandoned_; }

  std::deque<Chunk> backlog_;
  std::uint64_t total_bytes_ = 0;
  bool mid_line_ = false;
  bool refused_ = false;
  bool output_abandoned_ = false;
  bool errors_abandoned_ = false;
};

}  // namespace palms::agents
