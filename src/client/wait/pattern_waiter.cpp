#include "client/wait/pattern_waiter.hpp"

#include <algorithm>
#include <utility>

#include "store/index/state.hpp"
#include "store/index/subscriptions.hpp"
#include "store/log/lines.hpp"

namespace palms::client {

PatternWaiter::PatternWaiter(Session& session, Link& link, std::string pattern)
    : link_(link), pattern_(std::move(pattern)) {
  const auto& caller = session.caller();
  (void)(*session.state())->read([&](store::Sqlite& database) {
    const auto told = store::subscription_of(database, link.run().row.seq, caller);
    searched_ = static_cast<std::uint64_t>(std::max(told.read_lines, told.matched_lines));
  });
  link.send(request::FindLine{pattern_});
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
}

void PatternWaiter::search_log(std::uint64_t last_line) {
  if (last_line <= searched_) return;
  store::LogLines lines({searched_ + 1, last_line, *output::Pattern::compile(pattern_)},
                        [&](const store::LogLine& line) {
                          if (line.kind == store::LogLine::Kind::Whole) add(line.number, line.text);
                          return true;
                        });
  const auto log = store::LogReader::open(link_.run().folder().path());
  if (log && lines.read(*log)) lines.finish(link_.ended());
  searched_ = last_line;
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
