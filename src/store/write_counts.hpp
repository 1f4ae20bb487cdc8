// How many bytes a run's processes had written at several moments, their output aside. The keeper
// stores them for the write guard, which tells by them whether the run can have written a file.
#pragma once

#include <cstdint>
#include <vector>

#include "base/time.hpp"
#include "store/run_folder.hpp"

namespace palms::store {

struct WriteCount {
  WallTime at;
  std::uint64_t bytes = 0;  // since the run's start; it never falls
};

// Oldest first.
using WriteCounts = std::vector<WriteCount>;

Result<> store_write_counts(const RunFolder& run, const WriteCounts& counts);
// Empty when the keeper has stored none.
WriteCounts write_counts_of(const RunFolder& run);

}  // namespace palms::store
