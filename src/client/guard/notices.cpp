#include "client/guard/notices.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "client/guard/guard_session.hpp"
#include "client/query/present.hpp"

namespace palms::client {
namespace {

bool is_told_by(const Reply& reply, const store::journal::Conflict& conflict) {
  return std::ranges::any_of(reply.receipts, [&](const Receipt& receipt) {
    return conflict.id <= receipt.conflicts && conflict.run_ids.contains(receipt.run_id);
  });
}

// A shell call that wraps `palms run` is blamed together with that run, which says more.
std::optional<Run> run_to_name(Session& session, const store::journal::Conflict& conflict,
                               std::span<const Run> only) {
  std::optional<Run> best;
  const auto rank = [&](const Run& run) {
    return std::pair(run.row.caller == session.caller(), !run.row.from_prefix);
  };
  for (const auto& run_id : conflict.run_ids) {
    const auto is_it = [&](const Run& run) { return run.row.run_id == run_id; };
    if (!only.empty() && std::ranges::none_of(only, is_it)) continue;
    auto run = find_run(session, run_id);
    if (run && (!best || rank(*run) > rank(*best))) best = std::move(*run);
  }
  return best;
}

void tell_conflict(Session& session, Reply& reply, const Run& run, store::RunProbe probe) {
  auto record =
      present(session, run, probe.outcome ? std::move(*probe.outcome) : run.folder().live_record());
  if (record.last_conflict == 0) return;
  const auto kind =
      record.conflicts.empty() ? task::Notice::Kind::Warning : task::Notice::Kind::Conflict;
  record.output.clear();
  reply.receipts.push_back({.run_id = run.row.run_id, .conflicts = record.last_conflict});
  reply.notices.push_back({.kind = kind, .run = std::move(record)});
}

}  // namespace

void add_conflict_notices(Session& session, Reply& reply, const NoticeOptions& options,
                          std::span<const Run> only) {
  auto& guard_session = session.guard();
  auto* journal = guard_session.busy_journal();
  if (journal == nullptr) return;
  guard_session.recheck();
  const auto& caller = session.caller();
  std::vector<store::journal::Untold> untold;
  (void)journal->read([&](store::Sqlite& database) {
    untold = store::journal::untold_conflicts(database, caller);
  });
  std::erase_if(untold, [&](const store::journal::Untold& entry) {
    const auto is_blamed = [&](const Run& run) {
      return entry.conflict.run_ids.contains(run.row.run_id);
    };
    return is_told_by(reply, entry.conflict) ||
           (!only.empty() && std::ranges::none_of(only, is_blamed));
  });
  if (untold.empty()) return;
  for (const auto& entry : guard_session.hold(std::move(untold))) {
    if (is_told_by(reply, entry.conflict)) continue;
    if (reply.notices.size() >= options.limit) {
      ++reply.more;
      return;
    }
    const auto run = run_to_name(session, entry.conflict, only);
    if (!run) continue;
    auto probe = run->folder().look();
    if (!options.spare || !options.spare(*run, probe))
      tell_conflict(session, reply, *run, std::move(probe));
  }
}

void acknowledge_conflicts(Session& session, const Reply& reply) {
  auto& guard_session = session.guard();
  // The shell prefix ends a call without showing its record, and the edits must be back by then.
  if (std::ranges::any_of(reply.receipts, &Receipt::end)) guard_session.recheck();
  const auto has_conflicts = [](const Receipt& receipt) { return receipt.conflicts > 0; };
  if (std::ranges::any_of(reply.receipts, has_conflicts) && guard_session.journal() != nullptr) {
    const auto& caller = session.caller();
    (void)guard_session.journal()->write([&](store::Sqlite& database) {
      for (const auto& receipt : reply.receipts)
        store::journal::set_told(database, caller, receipt.run_id, receipt.conflicts);
    });
  }
  guard_session.release();
}

}  // namespace palms::client
