#include "store/log/lines.hpp"

#include <utility>

#include "output/bytes.hpp"

namespace palms::store {

LogLines::LogLines(LineFilter filter, OnLine on_line)
    : filter_(std::move(filter)), on_line_(std::move(on_line)) {
  decoder_.emplace(static_cast<LineSink&>(*this));
  if (filter_.pattern) {
    search_.emplace(*filter_.pattern,
                    [this](auto number, auto text) { return give(number, text); });
  }
}

Result<> LogLines::read(const LogReader& log) {
  skip_to_first(log);
  return log.read(offset_, [&](std::uint64_t offset, std::string_view bytes) {
    if (offset != offset_) cross_gap(log, offset);
    decoder_->feed(bytes);
    offset_ = offset + bytes.size();
    return wants_more();
  });
}

void LogLines::finish(bool run_ended) {
  const std::uint64_t completed = lines_;
  if (!run_ended) kind_ = LogLine::Kind::Open;
  decoder_->finish();
  if (!run_ended) lines_ = completed;
}

void LogLines::take_lines(std::string_view lines) {
  std::uint64_t number = lines_ + 1;
  lines_ += output::count_newlines(lines);
  if (lines_ < filter_.first || stopped_) return;
  if (search_) {
    search_->search_lines(lines, number);
    return;
  }
  while (!lines.empty()) {
    const auto line = output::line_around(lines, 0);
    if (!give(number++, line)) return;
    lines.remove_prefix(line.size() + 1);
  }
}

void LogLines::take_piece(std::string_view piece, bool starts_line) {
  if (search_) search_->search_piece(piece, starts_line);
}

void LogLines::take_long_line(std::string_view last_piece, std::string_view abridged) {
  if (search_) {
    search_->end_long_line(last_piece, ++lines_);
  } else {
    give(++lines_, abridged.substr(0, abridged.size() - 1));
  }
}

// A stretch that begins before the first wanted line spares reading all that is before it.
void LogLines::skip_to_first(const LogReader& log) {
  for (const auto& stretch : log.stretches()) {
    if (stretch.position.offset > offset_ && stretch.position.newlines + 1 < filter_.first) {
      resume_at(stretch.position, log.encoding());
    }
  }
}

void LogLines::cross_gap(const LogReader& log, std::uint64_t offset) {
  const std::uint64_t dropped = offset - offset_;
  const std::uint64_t first_missing = lines_ + 1;
  cutting_short_ = true;
  decoder_->finish();
  cutting_short_ = false;
  resume_at(log.position_after_gap(offset), log.encoding());
  if (!stopped_ && first_missing <= filter_.last && headless_line_ >= filter_.first) {
    stopped_ = !on_line_({LogLine::Kind::Gap, headless_line_, {}, dropped});
  }
}

void LogLines::resume_at(LogPosition position, output::Encoding encoding) {
  decoder_.emplace(static_cast<LineSink&>(*this), output::Transcoder(encoding));
  offset_ = position.offset;
  lines_ = position.newlines;
  headless_line_ = lines_ + 1;
}

bool LogLines::give(std::uint64_t number, std::string_view text) {
  if (stopped_ || number > filter_.last) return false;
  if (number < filter_.first) return true;
  std::string marked;
  if (number == headless_line_ || cutting_short_) {
    marked.append(number == headless_line_ ? "…" : "")
        .append(text)
        .append(cutting_short_ ? "…" : "");
    text = marked;
  }
  stopped_ = !on_line_({kind_, number, text});
  return !stopped_;
}

Result<std::uint64_t> line_bound_of(const LogReader& log) {
  if (log.stretches().empty()) return 0;
  const LogPosition start = log.stretches().back().position;
  std::uint64_t newlines = start.newlines;
  output::Transcoder transcoder(log.encoding());
  PALMS_TRY(log.read(start.offset, [&](std::uint64_t, std::string_view bytes) {
    newlines += output::count_newlines(transcoder.feed(bytes));
    return true;
  }));
  return newlines + 1;
}

}  // namespace palms::store
