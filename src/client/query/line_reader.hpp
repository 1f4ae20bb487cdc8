// Reads chosen lines of a run's log, here or on its host, and goes on where it has left off.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "store/log/lines.hpp"
#include "store/run.hpp"

namespace palms::client {

struct LineQuery {
  std::uint64_t first = 1;
  std::uint64_t last = std::numeric_limits<std::int64_t>::max();
  std::string grep;           // a valid pattern, or empty
  std::uint64_t context = 0;  // only with `grep`
  std::optional<std::uint64_t> tail;
};

// What becomes of a last line that has no newline.
enum class LastLine { LeftForLater, Open, Whole };

struct LogRound {
  std::uint64_t lines_read = 0;
  bool wants_more = false;
};

class LineReader {
 public:
  static std::unique_ptr<LineReader> of(const store::Run& run, LineQuery query,
                                        store::LogLines::OnLine on_line);
  static std::unique_ptr<LineReader> in_folder(const std::string& folder, LineQuery query,
                                               store::LogLines::OnLine on_line);
  virtual ~LineReader() = default;

  virtual Result<LogRound> read(LastLine last_line) = 0;
};

}  // namespace palms::client
