// The decoded lines of a log with their true numbers, in bounded memory.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "output/decoder.hpp"
#include "output/line_search.hpp"
#include "output/pattern.hpp"
#include "store/log/reader.hpp"

namespace palms::store {

struct LogLine {
  enum class Kind {
    Whole,  // or what the cap left of it, with "…" on the side that is cut
    Open,   // its newline has not come yet
    Gap,    // no line: the cap dropped `dropped_bytes` here, up to some point in line `number`
  };

  Kind kind = Kind::Whole;
  std::uint64_t number = 0;
  std::string_view text;
  std::uint64_t dropped_bytes = 0;
};

struct LineFilter {
  std::uint64_t first = 1;
  std::uint64_t last = std::numeric_limits<std::uint64_t>::max();
  std::optional<output::Pattern> pattern;
};

class LogLines final : private output::LineSink {
 public:
  // Returns whether to go on.
  using OnLine = std::function<bool(const LogLine&)>;

  LogLines(LineFilter filter, OnLine on_line);

  // Gives the lines that `log` completes past those of earlier calls, and the gaps among them.
  Result<> read(const LogReader& log);
  // Gives a last line that has no newline: as a whole one when the run has ended.
  void finish(bool run_ended);

  bool wants_more() const { return !stopped_ && lines_ < filter_.last; }
  // The number of the last line that was completed, whether or not the filter let it pass.
  std::uint64_t lines_read() const { return lines_; }

 private:
  void take_lines(std::string_view lines) override;
  void take_piece(std::string_view piece, bool starts_line) override;
  void take_long_line(std::string_view last_piece, std::string_view abridged) override;
  void skip_to_first(const LogReader& log);
  void cross_gap(const LogReader& log, std::uint64_t offset);
  void resume_at(LogPosition position, output::Encoding encoding);
  bool give(std::uint64_t number, std::string_view text);

  LineFilter filter_;
  OnLine on_line_;
  std::optional<output::LineSearch> search_;
  std::optional<output::Decoder> decoder_;
  std::uint64_t offset_ = 0;
  std::uint64_t lines_ = 0;
  std::uint64_t headless_line_ = 0;  // the one that a gap ends in
  bool cutting_short_ = false;       // the line being given is the one that a gap starts in
  LogLine::Kind kind_ = LogLine::Kind::Whole;
  bool stopped_ = false;
};

// The number of the last line in `log`, or one more. It reads only the last stretch.
Result<std::uint64_t> line_bound_of(const LogReader& log);

}  // namespace palms::store
