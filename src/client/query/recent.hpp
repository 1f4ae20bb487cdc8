// The end of a run's log, at a cost that does not depend on the log's size. It marks nothing read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "store/run.hpp"
#include "store/run_folder.hpp"

namespace palms::client {

struct Recent {
  std::string bytes;               // as stored
  std::vector<std::string> lines;  // decoded; one whose start was not read begins with "…"
  std::string open_line;           // after the last newline
  bool cut = false;                // there was more before

  // The last line that is not blank.
  std::string latest_line() const;
};

// At most `max_bytes` of the output before the offset `end`. Empty where there is no log.
Recent recent_output(const store::RunFolder& folder, std::uint64_t max_bytes,
                     std::optional<std::uint64_t> end = {});
// The same for a run on another machine, which is asked for it. Empty where that fails.
Recent recent_remote_output(const store::Run& run, std::uint64_t max_bytes, std::uint64_t end);

}  // namespace palms::client
