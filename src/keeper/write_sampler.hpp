// Counts from time to time how much the run's processes have written, for the write guard. It
// counts while they write and after an edit, less and less often, and then stops.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "os/loop.hpp"
#include "runner/runner.hpp"
#include "store/write_counts.hpp"

namespace palms::keeper {

class WriteSampler {
 public:
  WriteSampler(os::Loop& loop, const store::RunFolder& folder, const runner::Runner& runner,
               std::function<std::uint64_t()> count_printed);

  // Without `from_start`, the counting waits for the first edit.
  void begin(WallTime started, bool from_start);
  // A file has changed, or is about to.
  void on_edit();
  // Counts now and stores the counts. It does nothing for a run that nothing has had time to edit.
  void store();

 private:
  void count();
  void count_and_schedule();

  os::Loop& loop_;
  const store::RunFolder& folder_;
  const runner::Runner& runner_;
  std::function<std::uint64_t()> count_printed_;
  os::Timer timer_;
  store::WriteCounts counts_;
  std::int64_t last_reading_ = 0;
  bool has_counted_ = false;
  Millis started_{};
  Millis last_write_{};
  std::optional<Millis> last_edit_;
};

}  // namespace palms::keeper
