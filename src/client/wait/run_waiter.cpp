#include "client/wait/run_waiter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "client/query/present.hpp"
#include "client/wait/pending.hpp"
#include "client/wait/seen_output.hpp"
#include "os/system.hpp"
#include "store/followers.hpp"
#include "store/index/state.hpp"
#include "store/index/subscriptions.hpp"

namespace palms::client {
namespace {

constexpr Millis longest_start{30000};
// Most commands that cannot run at all, for a wrong flag or a missing module, end within this time.
constexpr Millis watcher_trial{600};
constexpr Millis end_after_conflict{300};
constexpr Millis shortest_followed_wait{100};

std::string describe_interrupt(const os::SignalInfo& signal) {
  if (signal.sender == 0) return "Ctrl-C (SIGINT) at the terminal";
  const auto sender = os::find_process(signal.sender);
  return fmt::format("SIGINT from pid {}{} to the waiting palms run", signal.sender,
                     sender ? fmt::format(" ({})", sender->name) : "");
}

}  // namespace

RunWaiter::RunWaiter(Session& session, const WaitOptions& options, bool starts_run)
    : session_(session), options_(options), starts_run_(starts_run) {
  if (!options.handle_signals) return;
  const bool nohup = os::ignores_signal("SIGHUP");
  signals_.emplace(
      session.loop(),
      std::initializer_list<std::string_view>{"SIGINT", "SIGTERM", nohup ? "" : "SIGHUP"},
      [this](const os::SignalInfo& signal) { on_signal(signal); });
}

void RunWaiter::on_signal(const os::SignalInfo& signal) {
  // A second Ctrl-C leaves the stop to the keeper.
  if (signal.name != "SIGINT" || !starts_run_ || interrupt_ || watched_.empty())
    return session_.end_wait();
  interrupt_ = signal;
  for (const auto& watched : watched_) {
    watched->link->send(
        request::Stop{.by = session_.author(), .reason = describe_interrupt(signal)});
  }
}

void RunWaiter::add(std::unique_ptr<Link> link, bool is_new, bool needs_ready) {
  auto& watched = *watched_.emplace_back(
      std::make_unique<Watched>(Watched{std::move(link), is_new, needs_ready}));
  watched.link->on_reply = [this, &watched](const protocol::Reply& reply) {
    on_reply(watched, reply);
  };
  if (options_.omits_seen_output)
    watched.seen = seen_lines(watched.link->run().folder(), session_.caller());
  if (!options_.pattern.empty())
    watched.pattern = std::make_unique<PatternWaiter>(session_, *watched.link, options_.pattern);
  if (!is_new || options_.on_progress)
    watched.link->send(request::Watch{.progress = static_cast<bool>(options_.on_progress)});
}

bool RunWaiter::has_arrived(const Watched& watched, const task::Record& record,
                            bool never_ready) const {
  using enum WaitOptions::Until;
  if (watched.needs_ready)
    return (options_.until != End || !starts_run_) &&
           (never_ready || (record.status == task::Status::Ready && !record.unreachable));
  return options_.until == Ready ||
         (options_.until == Up && record.until_stopped && record.status == task::Status::Running);
}

void RunWaiter::on_reply(Watched& watched, const protocol::Reply& reply) {
  const bool changed = std::holds_alternative<protocol::reply::Changed>(reply);
  const bool never_ready = std::holds_alternative<protocol::reply::NeverReady>(reply);
  const auto* notice = std::get_if<protocol::reply::Notice>(&reply);
  const auto* progress = std::get_if<protocol::reply::Progress>(&reply);
  const auto& record = watched.link->record();
  // A notice that the keeper posted before it took this connection came with no message, so its
  // first answer is a cause to look, too.
  if (notice != nullptr || changed) has_news_ = true;
  if (watched.pattern) watched.pattern->on_reply(reply);
  if (!record || record->ended()) return;
  if ((notice != nullptr && (notice->kind == task::Notice::Kind::Prompt ||
                             notice->kind == task::Notice::Kind::Watching)) ||
      !record->prompt.empty())
    prompted_ = true;
  const bool returns_at_once = options_.timeout == Millis(0);
  const bool arrived = has_arrived(watched, *record, never_ready);
  // The runs after it would wait for ever.
  if (never_ready && options_.until == WaitOptions::Until::Up) session_.end_wait();
  if ((changed || never_ready) && !watched.arrival && !interrupt_ && (arrived || returns_at_once)) {
    watched.arrival = record;
  }
  if (options_.on_progress && (changed || progress != nullptr)) {
    const auto elapsed =
        record->status == task::Status::Queued ? Millis(0) : os::wall_now() - record->started_at;
    options_.on_progress({record->run_id, record->status, std::max(elapsed, Millis(0)),
                          progress != nullptr ? progress->line : "",
                          progress != nullptr ? progress->text : ""});
  }
}

bool RunWaiter::done() const {
  const auto is_done = [&](const std::unique_ptr<Watched>& watched) {
    return watched->link->over() || watched->arrival || (interrupt_ && watched->link->stuck());
  };
  const auto has_match = [](const auto& watched) {
    return watched->pattern && watched->pattern->found();
  };
  return session_.wait_ended() || std::ranges::any_of(watched_, has_match) ||
         (options_.any ? std::ranges::any_of(watched_, is_done)
                       : std::ranges::all_of(watched_, is_done));
}

void RunWaiter::wait(Reply& reply) {
  const auto began = os::awake_now();
  // Whatever the timeout, a caller must learn whether its command started.
  run_until(session_.loop(), longest_start, [&] {
    return std::ranges::all_of(watched_, [](const auto& watched) {
      return !watched->is_new || watched->link->record() || watched->link->over();
    });
  });
  std::vector<Run> runs;
  runs.reserve(watched_.size());
  for (const auto& watched : watched_) runs.push_back(watched->link->run());
  // A conflict is found by another process than the keeper. A short wait need not listen for it.
  std::unique_ptr<store::Follower> follower;
  os::Timer until_following(session_.loop());
  if (options_.until_notice && !runs.empty() && runs.front().recorded()) {
    until_following.start(shortest_followed_wait, [&] {
      auto started = store::Follower::start(session_.loop(), runs.front().home, session_.caller(),
                                            [this] { has_news_ = true; });
      if (started) follower = std::move(*started);
      has_news_ = true;
    });
  }
  while (true) {
    if ((options_.until_notice || prompted_) && std::exchange(has_news_, false)) {
      add_live_notices(session_, reply, runs);
      // A stale write is often a command's last act, and then one reply can tell both.
      if (std::ranges::count(reply.notices, task::Notice::Kind::Conflict, &task::Notice::kind) > 0)
        run_until(session_.loop(), end_after_conflict, [&] { return done(); });
      if (!reply.notices.empty()) return;
    }
    auto left = options_.timeout;
    if (left) left = std::max(*left - (os::awake_now() - began), Millis(0));
    const auto has_news = [&] { return (options_.until_notice || prompted_) && has_news_; };
    run_until(session_.loop(), left, [&] { return done() || has_news(); });
    if (!has_news()) return;
  }
}

// With no `ready` field, having lasted a moment is the only sign that a watcher works.
void RunWaiter::try_new_watchers() {
  std::vector<Watched*> tried;
  for (const auto& watched : watched_) {
    const auto& arrival = watched->arrival;
    if (watched->is_new && !watched->needs_ready && arrival && arrival->until_stopped &&
        arrival->status == task::Status::Running)
      tried.push_back(watched.get());
  }
  if (options_.timeout == Millis(0)) return;
  run_until(
      session_.loop(), std::min(watcher_trial, options_.timeout.value_or(watcher_trial)), [&] {
        return session_.wait_ended() || std::ranges::all_of(tried, [](const Watched* watched) {
                 return watched->link->over();
               });
      });
  for (auto* watched : tried) watched->arrival.reset();
}

Result<Reply> RunWaiter::await() {
  Reply reply;
  wait(reply);
  if (reply.notices.empty()) try_new_watchers();
  // A server that was ready early may have ended while the others were waited for.
  for (const auto& watched : watched_) {
    if (options_.until == WaitOptions::Until::Up) watched->arrival.reset();
  }
  return conclude(std::move(reply));
}

Result<Reply> RunWaiter::conclude(Reply reply) {
  std::vector<Link*> unknown;
  for (const auto& watched : watched_) {
    if (!watched->arrival && !watched->link->over()) unknown.push_back(watched->link.get());
  }
  refresh(session_.loop(), unknown);
  for (const auto& watched : watched_) {
    const auto& link = *watched->link;
    if (link.vanished()) return fail(no_such_run(session_, link.run().row.run_id));
    auto record = watched->arrival ? *watched->arrival : record_of(link);
    const bool not_yet_ready = watched->needs_ready && record.status != task::Status::Ready;
    if (!record.ended() && not_yet_ready) record.next = call_to_wait(session_, record.run_id);
    if (watched->pattern) watched->pattern->report(reply, record.log.lines);
    add_record(session_, reply, link.run(), std::move(record), !watched->is_new);
    show_output_once(reply, link.run(), watched->seen);
  }
  for (auto& notice : reply.notices) {
    auto& record = *std::ranges::find(reply.runs, notice.run.run_id, &task::Record::run_id);
    if (notice.kind == task::Notice::Kind::Watching && !record.ended())
      record.next = call_to_stop(session_, record.run_id);
    if (record.processes.empty() && !record.ended()) record.processes = notice.run.processes;
    notice.run = record;
    notice.run.output.clear();  // the reply's record has it
  }
  return reply;
}

void add_record(Session& session, Reply& reply, const Run& run, task::Record record,
                bool may_be_seen) {
  record = present(session, run, std::move(record));
  if (record.ended() && run.recorded()) {
    const auto& caller = session.caller();
    const auto read = [&](store::Sqlite& database) {
      record.already_seen = store::subscription_of(database, run.row.seq, caller).told_end;
    };
    if (may_be_seen) (void)(*session.state())->read(read);
    reply.receipts.push_back(
        {.run_id = record.run_id, .end = true, .conflicts = record.last_conflict});
  }
  reply.runs.push_back(std::move(record));
}

void show_output_once(Reply& reply, const Run& run, const std::string& seen) {
  auto& record = reply.runs.back();
  if (record.output.empty() || !run.recorded()) return;
  // An end that nobody asked for is told whole the first time.
  if (!record.ended() || record.already_seen || record.status == task::Status::Terminated)
    record.output = without_lines(record.output, seen);
  reply.output_folders.emplace(record.run_id, run.folder());
}

}  // namespace palms::client
