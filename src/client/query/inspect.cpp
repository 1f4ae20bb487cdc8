#include "client/query/inspect.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "client/guard/guard_session.hpp"
#include "client/query/listening_ports.hpp"
#include "client/query/present.hpp"
#include "client/wait/ends.hpp"
#include "client/wait/link.hpp"
#include "store/index/state.hpp"
#include "store/index/subscriptions.hpp"

namespace palms::client {
namespace {

constexpr std::int64_t most_searched_for_failures = 1000;

bool has_failed(const task::Record& record) {
  return task::state_of(record.status) == task::State::Failed ||
         record.status == task::Status::Timeout || record.status == task::Status::OutOfMemory;
}

class Listing {
 public:
  Listing(Session& session, store::State& state, const ListOptions& options)
      : session_(session), state_(state), options_(options) {}

  // One more than the limit, to know whether there is more.
  bool full() const { return reply_.runs.size() > options_.limit; }

  Result<> add_live(const std::string& workspace) {
    for (store::Page page{.limit = wanted()}; !full();) {
      std::vector<store::RunRow> rows;
      PALMS_TRY(state_.read(
          [&](store::Sqlite& database) { rows = store::live_runs(database, workspace, page); }));
      add_or_settle(rows);
      if (std::ssize(rows) < page.limit) break;
      page.before = rows.back().seq;
    }
    return {};
  }

  // The caller's own, to which it has given a `cwd` outside this workspace.
  Result<> add_started_from(const std::string& workspace) {
    const auto& caller = session_.caller();
    std::vector<store::RunRow> rows;
    PALMS_TRY(state_.read([&](store::Sqlite& database) {
      rows = store::live_runs_elsewhere(database, caller, workspace, wanted());
    }));
    std::erase_if(rows, [&](const store::RunRow& row) {
      return store::RunFolder(state_.home(), row.run_id)
                 .manifest()
                 .value_or(store::Manifest())
                 .started_from != workspace;
    });
    add_or_settle(rows);
    return {};
  }

  // However old they are, and however short.
  void add_conflicted() {
    for (const auto& run_id : session_.guard().runs_in_conflict(options_.all)) {
      const bool listed = std::ranges::count(reply_.runs, run_id, &task::Record::run_id) > 0;
      const auto run = find_run(session_, run_id);
      if (full() || listed || !run) continue;
      if (auto outcome = run->folder().look().outcome) add(*run, std::move(*outcome));
    }
  }

  Result<> add_ended(const std::string& workspace) {
    std::vector<store::RunRow> rows;
    PALMS_TRY(state_.read([&](store::Sqlite& database) {
      rows = store::ended_runs(
          database, workspace,
          options_.failed_only ? std::max(wanted(), most_searched_for_failures) : wanted());
    }));
    for (auto row = rows.begin(); row != rows.end() && !full(); ++row) {
      const Run run{state_.home(), *row};
      // One that ended since add_live is there already.
      if (std::ranges::find(reply_.runs, row->run_id, &task::Record::run_id) != reply_.runs.end())
        continue;
      if (auto outcome = run.folder().look().outcome) add(run, std::move(*outcome));
    }
    return {};
  }

  Reply finish() {
    reply_.more = full() ? 1 : 0;
    reply_.runs.resize(std::min(reply_.runs.size(), options_.limit));
    return std::move(reply_);
  }

 private:
  std::int64_t wanted() const {
    return static_cast<std::int64_t>(std::min<std::size_t>(options_.limit, 1U << 30) + 1);
  }

  // Those that have ended unseen are left for add_ended.
  void add_or_settle(const std::vector<store::RunRow>& rows) {
    std::vector<std::pair<Run, store::RunProbe>> stale;
    for (auto row = rows.begin(); row != rows.end() && !full(); ++row) {
      Run run{state_.home(), *row};
      auto probe = run.folder().look();
      if (needs_settling(run, probe)) {
        stale.emplace_back(std::move(run), std::move(probe));
      } else if (auto record = probe.outcome ? *probe.outcome : run.folder().live_record();
                 shows(run, record)) {
        add(run, std::move(record));
      }
    }
    if (stale.empty()) return;
    const auto settled = state_.write([&](store::Sqlite& database) {
      for (const auto& [run, probe] : stale) settle(database, run, probe);
    });
    // On a full disk they stay live in the database, and must be listed all the same.
    for (auto& [run, probe] : stale) {
      if (!settled && !options_.live_only && probe.outcome && shows(run, *probe.outcome))
        add(run, std::move(*probe.outcome));
    }
  }

  bool shows(const Run& run, const task::Record& record) const {
    return options_.all || !store::is_hidden(run.row, record) || run.folder().keeps_processes();
  }

  void add(const Run& run, task::Record record) {
    if (options_.failed_only && !has_failed(record) &&
        !(options_.live_only && run.folder().has_processes()))
      return;
    record.output.clear();
    if (record.until_stopped) ports_.add_ports(run.folder(), record);
    reply_.runs.push_back(present(session_, run, std::move(record), Freshness::AsStored));
  }

  Session& session_;
  store::State& state_;
  const ListOptions& options_;
  PortFinder ports_;
  Reply reply_;
};

}  // namespace

Result<Reply> list(Session& session, const ListOptions& options) {
  const auto state = session.state();
  if (!state) return fail(state.error());
  const auto workspace = options.all ? std::string() : session.workspace();
  Listing listing(session, **state, options);
  PALMS_TRY(listing.add_live(workspace));
  if (!options.all && !listing.full()) PALMS_TRY(listing.add_started_from(workspace));
  if (!options.live_only) listing.add_conflicted();
  if (!options.live_only || options.failed_only) PALMS_TRY(listing.add_ended(workspace));
  return listing.finish();
}

std::vector<task::Record> unread_failures(Session& session) {
  constexpr std::size_t most_searched = 64;
  const auto state = session.state();
  if (!state) return {};
  const auto& caller = session.caller();
  std::vector<store::OpenSubscription> open;
  (void)(*state)->read(
      [&](store::Sqlite& database) { open = store::open_subscriptions(database, caller); });
  std::vector<task::Record> failures;
  for (const auto& [row, subscription] :
       std::span(open).last(std::min(open.size(), most_searched))) {
    if (row.from_prefix || subscription.told_end || session.is_rival(subscription.waiter)) continue;
    auto outcome = store::RunFolder((*state)->home(), row.run_id).look().outcome;
    if (outcome && has_failed(*outcome)) failures.push_back(std::move(*outcome));
  }
  return failures;
}

Result<Reply> show(Session& session, const std::string& id) {
  const auto run = find_run(session, id);
  if (!run) return fail(run.error());
  Link link(session.loop(), *run);
  refresh(session.loop(), {&link});
  if (link.vanished()) return fail(no_such_run(session, id));
  auto record = present(session, *run, record_of(link));
  record.history = run->folder().events().history;
  if (record.ended()) {
    const auto last = record.history.empty() ? WallTime() : record.history.back().at;
    record.history.push_back({std::max(last, record.started_at + record.duration), "ended",
                              std::string(task::name_of(record.status))});
  }
  return Reply{.runs = {std::move(record)}};
}

}  // namespace palms::client
