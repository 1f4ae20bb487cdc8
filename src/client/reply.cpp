#include "client/reply.hpp"

#include <algorithm>

#include "client/guard/notices.hpp"
#include "client/prune.hpp"
#include "client/wait/ends.hpp"
#include "client/wait/pending.hpp"
#include "client/wait/seen_output.hpp"
#include "store/index/state.hpp"
#include "store/index/subscriptions.hpp"

namespace palms::client {
namespace {

const task::Record* event_in(const Reply& reply, const std::string& run_id) {
  for (const auto& record : reply.runs) {
    if (record.run_id == run_id && record.ended()) return &record;
  }
  for (const auto& notice : reply.notices) {
    if (notice.run.run_id == run_id && notice.run.ended()) return &notice.run;
  }
  return nullptr;
}

void mark_told(store::Sqlite& database, const Run& run, const std::string& caller,
               const Receipt& receipt) {
  auto subscription = store::subscription_of(database, run.row.seq, caller);
  subscription.told_end = subscription.told_end || receipt.end;
  subscription.told_notices = std::max(subscription.told_notices, receipt.notices);
  subscription.read_lines = std::max(subscription.read_lines, receipt.read_lines);
  subscription.matched_lines = std::max(subscription.matched_lines, receipt.matched_lines);
  if (subscription.told_end &&
      untold_notices(run.folder(), subscription.told_notices, true).empty()) {
    subscription.open = false;
    subscription.waiter = subscription.teller = "";
  }
  store::save_subscription(database, run.row.seq, caller, subscription);
}

}  // namespace

void acknowledge(Session& session, const Reply& reply) {
  acknowledge_conflicts(session, reply);
  for (const auto& record : reply.runs) {
    const auto folder = reply.output_folders.find(record.run_id);
    if (folder != reply.output_folders.end() && !record.output.empty())
      mark_lines_seen(folder->second, session.caller(), record.output);
  }
  const auto token = session.retire_token();
  if (reply.receipts.empty() && token.empty()) return;
  const auto state = session.state();
  if (!state) return;
  const auto& caller = session.caller();
  std::string prompter;
  (void)(*state)->write([&](store::Sqlite& database) {
    for (const auto& receipt : reply.receipts) {
      const auto row = store::run_by_id(database, receipt.run_id);
      if (!row) continue;
      const Run run{(*state)->home(), *row};
      mark_told(database, run, caller, receipt);
      if (const auto* event = event_in(reply, receipt.run_id)) {
        if (prompts_pruning(*row, *event)) prompter = row->run_id;
        settle(database, run, {store::RunProbe::As::Ended, *event});
      }
    }
    // A caller that only ever starts runs prunes too.
    if (reply.receipts.empty() && reply.runs.size() == 1) {
      const auto row = store::run_by_id(database, reply.runs[0].run_id);
      if (row && prompts_pruning(*row, reply.runs[0])) prompter = row->run_id;
    }
    store::release_token(database, caller, token);
  });
  if (!prompter.empty()) prune_a_batch(session, prompter);
  (*state)->checkpoint_when_due();
}

void prepare_to_acknowledge(Session& session) {
  const auto state = session.state();
  if (!state) return;
  (void)(*state)->read([](store::Sqlite& database) {
    store::prepare_to_tell(database);
    store::prepare_to_note_end(database);
  });
}

}  // namespace palms::client
