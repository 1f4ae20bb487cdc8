#include "client/query/log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "client/query/line_reader.hpp"
#include "client/query/log_page.hpp"
#include "client/query/lookup.hpp"
#include "client/query/match_context.hpp"
#include "client/wait/link.hpp"
#include "store/index/state.hpp"
#include "store/index/subscriptions.hpp"
#include "store/remote_run.hpp"

namespace palms::client {
namespace {

// Leaves `number` alone when `text` is empty.
bool read_line_number(std::string_view text, std::uint64_t& number) {
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  return text.empty() || (parsed.ec == std::errc{} && parsed.ptr == text.data() + text.size());
}

Result<LineQuery> line_query_of(const LogQuery& query) {
  LineQuery filter{.grep = query.grep, .context = query.context, .tail = query.tail};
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
    const auto pattern = output::Pattern::compile(query.grep);
    if (!pattern) return fail(Errc::BadInput, "grep is no RE2 pattern: " + pattern.error().message);
  }
  filter.last = std::min(filter.last, LineQuery().last);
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

// Reads the log as it stands. `live` was true or false before that.
using ReadLogRound = std::function<Result<LogRound>(bool live)>;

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
    const auto round = read_round(live);
    // One who follows waits for the link to come back.
    const bool is_cut_off = !round && link && live && folder.live_record().unreachable;
    if (!round && !is_cut_off) return fail(round.error());
    Reply reply{
        .receipts = {{.run_id = run.row.run_id,
                      .read_lines = static_cast<std::int64_t>(round ? round->lines_read : 0)}}};
    if (!follow || !live || (round && !round->wants_more) || session.wait_ended()) return reply;
    PALMS_TRY(follow(reply));
    run_until(session.loop(), {}, [&] { return news || link->over() || session.wait_ended(); });
    news = false;
  }
}

}  // namespace

Result<Reply> read_log(Session& session, const std::string& id, const LogQuery& query,
                       const store::LogLines::OnLine& on_line, const Follow& follow) {
  auto filter = line_query_of(query);
  if (!filter) return fail(filter.error());
  const auto run = find_run(session, id);
  if (!run) return fail(run.error());
  const auto read_before = lines_read_by_caller(session, *run);
  if (!read_before) return fail(read_before.error());
  const bool marks = filter->first <= *read_before + 1 && (query.unread || query.grep.empty());
  if (query.unread) filter->first = std::max(filter->first, *read_before + 1);
  const auto reader = LineReader::of(*run, std::move(*filter), on_line);
  return read_in_rounds(session, *run, follow, [&](bool live) {
    const auto open_line = follow ? LastLine::LeftForLater : LastLine::Open;
    auto round = reader->read(live ? open_line : LastLine::Whole);
    if (round && !marks) round->lines_read = 0;
    return round;
  });
}

Result<Reply> read_raw_log(Session& session, const std::string& id, const OnLogBytes& on_bytes,
                           const Follow& follow) {
  const auto run = find_run(session, id);
  if (!run) return fail(run.error());
  std::uint64_t done = 0;
  const auto folder = run->folder().path();
  return read_in_rounds(session, *run, follow, [&](bool /*live*/) -> Result<LogRound> {
    bool taken = true;
    const auto give = [&](std::uint64_t offset, std::string_view bytes) {
      return taken = on_bytes(offset - std::exchange(done, offset + bytes.size()), bytes);
    };
    const auto read_here = [&](const store::LogReader& log) { return log.read(done, give); };
    PALMS_TRY(store::is_remote_run(folder) ? read_remote_bytes(*run, done, give)
                                           : store::LogReader::open(folder).and_then(read_here));
    return LogRound{0, taken};
  });
}

}  // namespace palms::client
