#include "client/wait/pattern_waiter.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.hpp"
#include "client/query/line_reader.hpp"
#include "client/wait/seen_output.hpp"
#include "store/index/state.hpp"
#include "store/index/subscriptions.hpp"

namespace palms::client {

PatternWaiter::PatternWaiter(Session& session, Link& link, std::string pattern)
    : link_(link), pattern_(std::move(pattern)) {
  const auto& caller = session.caller();
  std::int64_t told_notices = 0;
  (void)(*session.state())->read([&](store::Sqlite& database) {
    const auto told = store::subscription_of(database, link.run().row.seq, caller);
    searched_ = static_cast<std::uint64_t>(std::max(told.read_lines, told.matched_lines));
    told_notices = told.told_notices;
  });
  link.send(request::FindLine{pattern_});
  const auto folder = link.run().folder();
  if (link.ended()) return;  // no newer line can come
  const auto seen = seen_lines(folder, caller);
  for (const auto line : split(seen, '\n')) {
    std::uint64_t number = 0;
    std::from_chars(line.data(), line.data() + line.size(), number);
    if (const auto colon = line.find(':'); colon != std::string_view::npos)
      shown_[number] = line.substr(colon + 1);
  }
  for (const auto& notice : folder.live_notices()) {
    for (std::size_t i = 0; notice.number <= told_notices &&
                            i < std::min(notice.line_numbers.size(), notice.lines.size());
         ++i)
      shown_[notice.line_numbers[i]] = notice.lines[i];
  }
}

void PatternWaiter::on_reply(const protocol::Reply& reply) {
  if (const auto* answer = std::get_if<protocol::reply::Answer>(&reply))
    search_log(answer->record.log.lines);
  if (const auto* match = std::get_if<protocol::reply::Match>(&reply))
    add(static_cast<std::uint64_t>(match->number), match->line);
}

void PatternWaiter::add(std::uint64_t number, std::string_view line) {
  if (number <= searched_) return;
  searched_ = last_match_ = number;
  matches_.add_line(line);
  if (was_shown(number, line)) matches_ = {};  // earlier matches are older still
}

// A line that had no newline when it was shown may have grown since.
bool PatternWaiter::was_shown(std::uint64_t number, std::string_view line) const {
  const auto shown = shown_.find(number);
  return shown != shown_.end() && (trim(shown->second).starts_with(trim(line)) ||
                                   shown->second.find("…") != std::string::npos);
}

void PatternWaiter::search_log(std::uint64_t last_line) {
  if (last_line <= searched_) return;
  // The search is made again when the link to its host is back.
  if (link_.record() && link_.record()->unreachable && !link_.record()->host.empty()) return;
  const auto reader = LineReader::of(link_.run(), {searched_ + 1, last_line, pattern_},
                                     [&](const store::LogLine& line) {
                                       if (line.kind == store::LogLine::Kind::Whole)
                                         add(line.number, line.text);
                                       return true;
                                     });
  if (reader->read(link_.ended() ? LastLine::Whole : LastLine::Open)) searched_ = last_line;
}

void PatternWaiter::report(Reply& reply, std::uint64_t last_line) {
  search_log(last_line);
  if (!found()) return;
  const auto& run_id = link_.run().row.run_id;
  reply.notices.push_back(
      {task::Notice::Kind::Match, {.run_id = run_id}, matches_.lines, matches_.suppressed});
  reply.receipts.push_back(
      {.run_id = run_id, .matched_lines = static_cast<std::int64_t>(last_match_)});
}

}  // namespace palms::client
