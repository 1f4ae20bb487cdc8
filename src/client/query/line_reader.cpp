#include "client/query/line_reader.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "client/query/log_page.hpp"
#include "client/query/match_context.hpp"
#include "store/remote_run.hpp"

namespace palms::client {
namespace {

using store::LogLine;

// How many of the filter's lines come before the last `tail`. Counting them first needs no memory.
// Where it can, it moves the filter's start close to them.
Result<std::uint64_t> lines_before_tail(const store::LogReader& log, std::uint64_t tail,
                                        store::LineFilter& filter) {
  if (!filter.pattern) {
    const auto bound = store::line_bound_of(log);
    if (!bound) return fail(bound.error());
    const std::uint64_t last = std::min(*bound, filter.last);
    filter.first = std::max(filter.first, last - std::min(last, tail));
  }
  std::uint64_t count = 0;
  store::LogLines lines(filter, [&](const LogLine& line) {
    if (line.kind != LogLine::Kind::Gap) ++count;
    return true;
  });
  PALMS_TRY(lines.read(log));
  lines.finish(true);
  return count - std::min(count, tail);
}

class LocalLineReader final : public LineReader {
 public:
  LocalLineReader(std::string folder, LineQuery query, store::LogLines::OnLine on_line)
      : folder_(std::move(folder)), query_(std::move(query)), on_line_(std::move(on_line)) {}

  Result<LogRound> read(LastLine last_line) override {
    const auto log = store::LogReader::open(folder_);
    PALMS_TRY(log);
    if (!lines_) PALMS_TRY(begin(*log));
    PALMS_TRY(lines_->read(*log));
    if (last_line != LastLine::LeftForLater) lines_->finish(last_line == LastLine::Whole);
    to_skip_ = 0;
    return LogRound{std::min(lines_->lines_read(), last_taken_), lines_->wants_more()};
  }

 private:
  Result<> begin(const store::LogReader& log) {
    store::LineFilter filter{query_.first, query_.last};
    if (!query_.grep.empty()) {
      auto pattern = output::Pattern::compile(query_.grep);
      PALMS_TRY(pattern);
      filter.pattern = std::move(*pattern);
    }
    const auto before = query_.tail ? lines_before_tail(log, *query_.tail, filter) : 0;
    PALMS_TRY(before);
    const auto give = std::bind_front(&LocalLineReader::give, this);
    if (query_.context > 0 && filter.pattern) {
      context_.emplace(*filter.pattern, query_.context, *before, give);
      lines_.emplace(store::LineFilter{filter.first, filter.last},
                     std::bind_front(&MatchContext::take, &*context_));
    } else {
      to_skip_ = *before;
      lines_.emplace(filter, give);
    }
    return {};
  }

  bool give(const LogLine& line) {
    if (to_skip_ > 0) {
      if (line.kind != LogLine::Kind::Gap) --to_skip_;
      return true;
    }
    if (on_line_(line)) return true;
    last_taken_ = line.number - 1;
    return false;
  }

  std::string folder_;
  LineQuery query_;
  store::LogLines::OnLine on_line_;
  std::optional<MatchContext> context_;
  std::optional<store::LogLines> lines_;
  std::uint64_t to_skip_ = 0;
  std::uint64_t last_taken_ = query_.last;
};

}  // namespace

std::unique_ptr<LineReader> LineReader::in_folder(const std::string& folder, LineQuery query,
                                                  store::LogLines::OnLine on_line) {
  return std::make_unique<LocalLineReader>(folder, std::move(query), std::move(on_line));
}

std::unique_ptr<LineReader> LineReader::of(const store::Run& run, LineQuery query,
                                           store::LogLines::OnLine on_line) {
  const auto folder = run.folder().path();
  return store::is_remote_run(folder)
             ? remote_line_reader(run, std::move(query), std::move(on_line))
             : in_folder(folder, std::move(query), std::move(on_line));
}

}  // namespace palms::client
