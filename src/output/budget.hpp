// How much of a run's output its record may show.
#pragma once

#include <cstddef>

namespace palms::output {

struct Budget {
  std::size_t max_bytes = 4096;
  std::size_t closing_lines = 20;
};

}  // namespace palms::output
