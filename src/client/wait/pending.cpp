#include "client/wait/pending.hpp"

#include <algorithm>
#include <utility>

#include "client/guard/notices.hpp"
#include "client/query/present.hpp"
#include "client/wait/ends.hpp"
#include "store/index/state.hpp"
#include "store/index/subscriptions.hpp"

namespace palms::client {
namespace {

struct Candidate {
  Run run;
  store::RunProbe probe;
  std::vector<store::LiveNotice> live;
  bool tells_end = false;

  std::size_t size() const { return live.size() + (tells_end ? 1 : 0); }
};

// Counts what `reply` tells as told.
store::Subscription after_reply(store::Subscription subscription, const Reply& reply,
                                const std::string& run_id) {
  for (const auto& receipt : reply.receipts) {
    if (receipt.run_id != run_id) continue;
    subscription.told_end = subscription.told_end || receipt.end;
    subscription.told_notices = std::max(subscription.told_notices, receipt.notices);
  }
  return subscription;
}

void work_out(Session& session, Candidate& candidate, const store::Subscription& subscription) {
  candidate.live.clear();
  candidate.tells_end = false;
  if (session.is_rival(subscription.teller)) return;
  candidate.live =
      untold_notices(candidate.run.folder(), subscription.told_notices, subscription.told_end);
  // The agent's client tells of its own shell calls.
  candidate.tells_end = candidate.probe.outcome && !subscription.told_end &&
                        !candidate.run.row.from_prefix && !session.is_rival(subscription.waiter);
}

// Looks again under the write lock, where of two calls only one can win. Where the database cannot
// be written, the first look stands: a notice may then be repeated, and is not lost.
void claim(Session& session, store::State& state, const Reply& reply,
           std::vector<Candidate>& candidates) {
  const auto& caller = session.caller();
  const auto& token = session.token();
  (void)state.write([&](store::Sqlite& database) {
    for (auto& candidate : candidates) {
      const auto& row = candidate.run.row;
      auto subscription = store::subscription_of(database, row.seq, caller);
      work_out(session, candidate, after_reply(subscription, reply, row.run_id));
      if (candidate.size() > 0) {
        subscription.teller = token;
      } else if (row.from_prefix && candidate.probe.outcome) {
        subscription.open = false;
      }
      store::save_subscription(database, row.seq, caller, subscription);
      settle(database, candidate.run, candidate.probe);
    }
  });
}

void deliver(Session& session, Reply& reply, Candidate& candidate, std::size_t& room) {
  if (candidate.size() == 0) return;
  const auto& run = candidate.run;
  auto record =
      present(session, run,
              candidate.probe.outcome ? *candidate.probe.outcome : run.folder().live_record());
  auto output = std::exchange(record.output, {});
  Receipt receipt{.run_id = run.row.run_id, .end = candidate.tells_end};
  for (auto& live : candidate.live) {
    receipt.notices = live.number;
    task::Notice notice{.kind = live.kind, .run = record, .suppressed = live.suppressed};
    if (!live.processes.empty()) notice.run.processes = live.processes;
    if (live.kind == task::Notice::Kind::Prompt) live.lines.clear();  // the record has it
    for (auto& line : live.lines) {
      if (line.size() > room && !notice.lines.empty()) {
        ++notice.suppressed;
      } else {
        room -= std::min(room, line.size());
        notice.lines.push_back(std::move(line));
      }
    }
    reply.notices.push_back(std::move(notice));
  }
  if (candidate.tells_end) {
    if (output.size() <= room) {
      room -= output.size();
      record.output = std::move(output);
    } else if (record.next.empty() && task::state_of(record.status) == task::State::Failed) {
      record.next = call_to_wait(session, record.run_id);
    }
    reply.notices.push_back({.kind = task::Notice::Kind::Ended, .run = std::move(record)});
  }
  reply.receipts.push_back(std::move(receipt));
}

void claim_and_deliver(Session& session, store::State& state, Reply& reply,
                       std::vector<Candidate>& candidates, std::size_t room) {
  if (candidates.empty()) return;
  claim(session, state, reply, candidates);
  for (auto& candidate : candidates) deliver(session, reply, candidate, room);
}

}  // namespace

std::vector<store::LiveNotice> untold_notices(const store::RunFolder& folder, std::int64_t told,
                                              bool told_end) {
  auto notices = store::notices_after(folder.live_notices(), told);
  if (told_end)
    std::erase_if(notices,
                  [](const auto& notice) { return notice.kind != task::Notice::Kind::Match; });
  return notices;
}

Result<Outlook> add_pending(Session& session, Reply& reply, const NoticeOptions& options) {
  const auto state = session.state();
  if (!state) return fail(state.error());
  const auto& caller = session.caller();
  std::vector<store::OpenSubscription> open;
  PALMS_TRY((*state)->read(
      [&](store::Sqlite& database) { open = store::open_subscriptions(database, caller); }));
  Outlook outlook;
  std::vector<Candidate> candidates;
  std::size_t count = 0;
  for (auto& entry : open) {
    Candidate candidate{.run = {(*state)->home(), std::move(entry.run)}};
    const auto folder = candidate.run.folder();
    if (folder.is_live()) {
      candidate.probe.as = store::RunProbe::As::Live;
    } else if (count >= options.limit) {
      reply.more += candidate.run.row.from_prefix ? 0 : 1;
      continue;
    } else {
      candidate.probe = folder.look();
    }
    if (options.spare && options.spare(candidate.run, candidate.probe)) continue;
    const bool live = candidate.probe.as == store::RunProbe::As::Live;
    if (live && !candidate.run.row.from_prefix) outlook.live.push_back(candidate.run);
    const auto subscription = after_reply(entry.subscription, reply, folder.run_id());
    work_out(session, candidate, subscription);
    const bool to_clear = !live && (!candidate.probe.outcome || candidate.run.row.from_prefix);
    if (count >= options.limit) {
      reply.more += candidate.size();
    } else if (candidate.size() > 0 || to_clear) {
      count += candidate.size();
      candidates.push_back(std::move(candidate));
    } else if ((!live && !subscription.told_end) || session.is_rival(subscription.teller)) {
      outlook.withheld = true;
    }
  }
  claim_and_deliver(session, **state, reply, candidates, options.max_output_bytes);
  add_conflict_notices(session, reply, options);
  return outlook;
}

void add_live_notices(Session& session, Reply& reply, const std::vector<Run>& runs) {
  add_conflict_notices(session, reply, {}, runs);
  std::vector<Candidate> candidates;
  for (const auto& run : runs) {
    // As if live: the end is for the wait itself to tell.
    if (run.recorded() && !run.folder().live_notices().empty())
      candidates.push_back({run, {store::RunProbe::As::Live}});
  }
  if (candidates.empty()) return;
  claim_and_deliver(session, **session.state(), reply, candidates,
                    NoticeOptions().max_output_bytes);
}

}  // namespace palms::client
