#include "client/query/log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "client/query/lookup.hpp"
#include "client/query/match_context.hpp"
#include "client/wait/link.hpp"
#include "store/index/state.hpp"
#include "store/index/subscriptions.hpp"

namespace palms::client {
namespace {

using store::LogLine;

// Leaves `number` alone when `text` is empty.
bool read_line_number(std::string_view text, std::uint64_t& number) {
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  return text.empty() || (parsed.ec == std::errc{} && parsed.ptr == text.data() + text.size());
}

Result<store::LineFilter> line_filter_of(const LogQuery& query) {
  store::LineFilter filter;
  const auto ends = split(query.lines, ':');
  if (ends.size() > 2 || !read_line_number(trim(ends.front()), filter.first) ||
      !read_line_number(trim(ends.back()), filter.last) || filter.first == 0 ||
      filter.first > filter.last) {
    return fail(
        Errc::BadInput,
        fmt::format(
            R"(lines: "{}" is no range; write FIRST:LAST, counted from 1, such as 120:180 or 120:)",
            one_line(query.lines, 40)));
  }
  if (query.context > max_context_lines || (query.context > 0 && query.grep.empty()))
    return fail(Errc::BadInput,
                fmt::format("context needs grep, and is {} lines at most", max_context_lines));
  if (!query.grep.empty()) {
    auto pattern = output::Pattern::compile(query.grep);
    if (!pattern) return fail(Errc::BadInput, "grep is no RE2 pattern: " + pattern.error().message);
    filter.pattern = std::move(*pattern);
  }
  return filter;
}

Result<std::uint64_t> lines_read_by_caller(Session& session, const Run& run) {
  const auto state = session.state();
  if (!state) return fail(state.error());
  const auto& caller = session.caller();
  std::int64_t lines = 0;
  PALMS_TRY((*state)->read([&](store::Sqlite& database) {
    lines = store::subscription_of(database, run.row.seq, caller).read_lines;
  }));
  return static_cast<std::uint64_t>(lines);
}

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

struct LogRound {
  std::uint64_t lines_read = 0;
  bool wants_more = false;
};

// Reads one state of the log. `live` was true or false before that state was taken.
using ReadLogRound = std::function<Result<LogRound>(const store::LogReader& log, bool live)>;

// One round, or with `follow` another each time that the keeper tells of output.
Result<Reply> read_in_rounds(Session& session, const Run& run, const Follow& follow,
                             const ReadLogRound& read_round) {
  const auto folder = run.folder();
  bool news = false;
  std::optional<Link> link;
  if (follow) {
    link.emplace(session.loop(), run);
    link->on_reply = [&](const protocol::Reply&) { news = true; };
    link->send(request::Watch{.progress = true});
  }
  while (true) {
    const bool live = link ? !link->over() : folder.is_live();
    const auto round = store::LogReader::open(folder.path()).and_then([&](const auto& log) {
      return read_round(log, live);
    });
    if (!round) return fail(round.error());
    Reply reply{.receipts = {{.run_id = run.row.run_id,
                              .read_lines = static_cast<std::int64_t>(round->lines_read)}}};
    if (!follow || !live || !round->wants_more || session.wait_ended()) return reply;
    PALMS_TRY(follow(reply));
    run_until(session.loop(), {}, [&] { return news || link->over() || session.wait_ended(); });
    news = false;
  }
}

}  // namespace

Result<Reply> read_log(Session& session, const std::string& id, const LogQuery& query,
                       const store::LogLines::OnLine& on_line, const Follow& follow) {
  auto filter = line_filter_of(query);
  if (!filter) return fail(filter.error());
  const auto run = find_run(session, id);
  if (!run) return fail(run.error());
  const auto read_before = lines_read_by_caller(session, *run);
  if (!read_before) return fail(read_before.error());
  const bool marks = filter->first <= *read_before + 1 && (query.unread || !filter->pattern);
  if (query.unread) filter->first = std::max(filter->first, *read_before + 1);

  std::uint64_t to_skip = 0;
  std::uint64_t last_taken = filter->last;
  const auto give = [&](const LogLine& line) {
    if (to_skip > 0) {
      if (line.kind != LogLine::Kind::Gap) --to_skip;
      return true;
    }
    if (on_line(line)) return true;
    last_taken = line.number - 1;
    return false;
  };
  std::optional<MatchContext> context;
  std::optional<store::LogLines> lines;
  return read_in_rounds(session, *run, follow, [&](const auto& log, bool live) -> Result<LogRound> {
    if (!lines) {
      const auto before = query.tail ? lines_before_tail(log, *query.tail, *filter) : 0;
      if (!before) return fail(before.error());
      if (query.context > 0) {
        context.emplace(*filter->pattern, query.context, *before, give);
        lines.emplace(store::LineFilter{filter->first, filter->last},
                      std::bind_front(&MatchContext::take, &*context));
      } else {
        to_skip = *before;
        lines.emplace(*filter, give);
      }
    }
    PALMS_TRY(lines->read(log));
    if (!live || !follow) lines->finish(!live);
    to_skip = 0;
    return LogRound{marks ? std::min(lines->lines_read(), last_taken) : 0, lines->wants_more()};
  });
}

Result<Reply> read_raw_log(Session& session, const std::string& id, const OnLogBytes& on_bytes,
                           const Follow& follow) {
  const auto run = find_run(session, id);
  if (!run) return fail(run.error());
  std::uint64_t done = 0;
  return read_in_rounds(session, *run, follow, [&](const auto& log, bool) -> Result<LogRound> {
    bool taken = true;
    PALMS_TRY(log.read(done, [&](std::uint64_t offset, std::string_view bytes) {
      return taken = on_bytes(offset - std::exchange(done, offset + bytes.size()), bytes);
    }));
    return LogRound{0, taken};
  });
}

}  // namespace palms::client
