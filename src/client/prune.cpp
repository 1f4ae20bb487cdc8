#include "client/prune.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "client/guard/daemon_control.hpp"
#include "client/guard/guard_session.hpp"
#include "client/wait/ends.hpp"
#include "guard/journal/runs.hpp"
#include "guard/stage/folder.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "store/index/retention.hpp"
#include "store/index/state.hpp"
#include "store/journal/versions.hpp"
#include "store/queue.hpp"

namespace palms::client {
namespace {

constexpr std::int64_t runs_between_prunings = 32;
constexpr std::uint64_t large_log_bytes = std::uint64_t{256} << 10;
constexpr std::int64_t pruning_batch = 128;
constexpr std::int64_t without_limit = std::numeric_limits<std::int64_t>::max();
// A folder that no keeper has taken over may belong to a caller that is still starting.
constexpr std::chrono::minutes shortest_stray_age{10};

struct Bounds {
  WallTime ended_before;
  std::uint64_t max_bytes;
  std::int64_t batch;
  std::string just_reported;  // its log is about to be read
  bool dry_run = false;
};

// Takes note of runs that ended with nobody looking, so that they count against the budget.
Result<> settle_unseen(store::State& state, std::int64_t batch) {
  std::vector<store::RunRow> rows;
  PALMS_TRY(state.read(
      [&](store::Sqlite& database) { rows = store::random_live_runs(database, batch); }));
  std::erase_if(rows, [&](const store::RunRow& row) {
    return store::RunFolder(state.home(), row.run_id).is_live();
  });
  if (rows.empty()) return {};
  std::vector<std::pair<Run, store::RunProbe>> seen;
  for (auto& row : rows) {
    const Run run{state.home(), std::move(row)};
    seen.emplace_back(run, run.folder().look());
  }
  return state.write([&](store::Sqlite& database) {
    for (const auto& [run, probe] : seen) settle(database, run, probe);
  });
}

// Runs with staged writes are spared, and must not use up the batch.
std::vector<store::EndedRun> unstaged_runs(store::Sqlite& database, const store::Home& home,
                                           std::int64_t batch) {
  for (std::int64_t allowed_for = 0;;) {
    auto runs = store::oldest_ended_runs(database, true, batch + allowed_for);
    const auto staged =
        static_cast<std::int64_t>(std::erase_if(runs, [&](const store::EndedRun& run) {
          return guard::has_stage({home, run.row.run_id});
        }));
    if (staged <= allowed_for) return runs;
    allowed_for = staged;
  }
}

// A caller that never comes back must not fill the disk. Its events stay, and their logs go.
Result<> drop_untold_logs(store::State& state, const Bounds& bounds) {
  return state.write([&](store::Sqlite& database) {
    for (const auto& run : store::oldest_ended_runs(database, false, bounds.batch)) {
      if (store::ended_disk_bytes(database) <= bounds.max_bytes) return;
      if (run.row.run_id == bounds.just_reported) continue;
      const store::RunFolder folder(state.home(), run.row.run_id);
      folder.remove_log();
      store::note_disk_bytes(database, run.row,
                             store::bare_run_bytes + guard::stage_disk_bytes(folder));
    }
  });
}

// Drops old versions of files, and returns the runs that have an open conflict.
Result<std::set<std::string>> prune_journal(store::State& state, guard::Journal& journal,
                                            const Bounds& bounds) {
  std::optional<std::set<std::string>> in_conflict;
  PALMS_TRY(journal.read([&](store::Sqlite& database) {
    auto& run_ids = in_conflict.emplace();
    for (auto& conflict : store::journal::open_conflicts(database)) run_ids.merge(conflict.run_ids);
  }));
  if (in_conflict && !bounds.dry_run) {
    std::set<std::string> live_workspaces;
    for (const auto& run : guard::RunList(state).all_live()) live_workspaces.insert(run.workspace);
    (void)journal.write([&](store::Sqlite& database) {
      store::journal::drop_conflicts_before(database, bounds.ended_before);
      store::journal::drop_versions_before(database, bounds.ended_before, live_workspaces);
    });
  }
  return in_conflict.value_or(std::set<std::string>());
}

Result<Pruned> prune(store::State& state, GuardSession& guard_session, const Bounds& bounds) {
  guard_session.recheck();
  const auto in_conflict = prune_journal(state, *guard_session.journal(), bounds);
  PALMS_TRY(in_conflict);
  PALMS_TRY(settle_unseen(state, bounds.batch));
  std::vector<store::EndedRun> candidates;
  std::uint64_t used = 0;
  std::set<std::string> awaited;
  PALMS_TRY(state.read([&](store::Sqlite& database) {
    candidates =
        unstaged_runs(database, state.home(),
                      std::min(bounds.batch, without_limit / 2) + std::ssize(*in_conflict));
    used = store::ended_disk_bytes(database);
    const bool due = !candidates.empty() &&
                     (used > bounds.max_bytes || candidates[0].ended_at <= bounds.ended_before);
    if (due) awaited = store::awaited_runs(database);
  }));
  std::erase_if(candidates, [&](const auto& run) { return in_conflict->contains(run.row.run_id); });
  Pruned pruned;
  std::vector<store::RunRow> removed;
  for (const auto& run : candidates) {
    const bool over_budget = used > bounds.max_bytes + pruned.freed_bytes;
    if (run.ended_at > bounds.ended_before && !over_budget) break;
    if (run.row.run_id == bounds.just_reported || awaited.contains(run.row.run_id)) continue;
    if (!bounds.dry_run && !store::RunFolder(state.home(), run.row.run_id).remove()) continue;
    ++pruned.removed;
    pruned.freed_bytes += run.bytes;
    removed.push_back(run.row);
  }
  if (bounds.dry_run) return pruned;
  if (!removed.empty()) {
    PALMS_TRY(state.write([&](store::Sqlite& database) {
      for (const auto& row : removed) store::forget_run(database, row);
    }));
  }
  if (used > bounds.max_bytes + pruned.freed_bytes &&
      std::cmp_less(candidates.size(), bounds.batch)) {
    PALMS_TRY(drop_untold_logs(state, bounds));
  }
  return pruned;
}

// What a killed caller or an interrupted pruning left, and databases that were set aside.
void remove_strays(const store::Home& home, Millis max_age, Millis cleaned_age) {
  const auto older_than = [](const std::string& path, Millis age) {
    const auto info = os::link_info_of(path);
    return info && os::wall_now() - info->changed >= age;
  };
  for (const auto& name : os::names_in(home.runs()).value_or(std::vector<std::string>())) {
    const auto path = home.run(name);
    const bool stray =
        store::is_run_id(name) && !os::exists(store::RunFolder(home, name).events_path()) &&
        older_than(path, store::has_place_in_queue({home, name}) ? max_age : shortest_stray_age) &&
        store::RunFolder(home, name).look().as == store::RunProbe::As::Void;
    if (stray || name.ends_with(store::removed_suffix)) (void)os::remove_tree(path);
  }
  for (const auto& name : os::names_in(home.state).value_or(std::vector<std::string>())) {
    const auto path = os::join(home.state, name);
    if (name.find(".db.damaged-") != std::string::npos && older_than(path, cleaned_age))
      (void)os::remove_tree(path);
  }
}

}  // namespace

bool prompts_pruning(const store::RunRow& run, const task::Record& record) {
  return run.index_state == store::IndexState::Live &&
         (run.seq % runs_between_prunings == 0 || record.log.bytes >= large_log_bytes ||
          record.staged.count > 0);
}

void prune_a_batch(Session& session, const std::string& just_reported) {
  const auto state = session.state();
  const auto config = session.config();
  if (!state || !config) return;
  (void)prune(**state, session.guard(),
              {os::wall_now() - (*config)->max_age, (*config)->max_disk_bytes, pruning_batch,
               just_reported});
}

Result<> check_room_for_stage(Session& session) {
  const auto state = session.state();
  const auto config = session.config();
  PALMS_TRY(state);
  PALMS_TRY(config);
  std::uint64_t used = 0;
  PALMS_TRY(
      (*state)->read([&](store::Sqlite& database) { used = store::ended_disk_bytes(database); }));
  if (used <= (*config)->max_disk_bytes) return {};
  const auto& home = (*state)->home();
  std::uint64_t waiting = 0;
  std::string some_run;
  for (const auto& name : os::names_in(home.runs()).value_or(std::vector<std::string>())) {
    const store::RunFolder folder(home, name);
    if (!store::is_run_id(name) || !guard::has_stage(folder) || folder.is_live()) continue;
    waiting += guard::stage_disk_bytes(folder);
    some_run = name;
  }
  if (waiting <= (*config)->max_disk_bytes) return {};
  return fail(Errc::Exists,
              fmt::format("staged writes that wait take {}, which is over max_disk_mib, so no new "
                          "stage is made; apply or discard them, starting with {}",
                          describe_bytes(waiting), call_to_resolve(session, some_run, "diff")));
}

Result<Pruned> clean(Session& session, const CleanOptions& options) {
  const auto state = session.state();
  if (!state) return fail(state.error());
  const auto config = session.config();
  if (!config) return fail(config.error());
  const auto ended_before = os::wall_now() - options.older_than;
  auto pruned = prune(**state, session.guard(),
                      {ended_before, static_cast<std::uint64_t>(without_limit), without_limit, "",
                       options.dry_run});
  if (!pruned) return pruned;
  if (!options.dry_run) {
    remove_strays((*state)->home(), (*config)->max_age, options.older_than);
    drop_baselines(session);
    PALMS_TRY(session.guard().journal()->read(store::journal::erase_deleted));
  }
  PALMS_TRY((*state)->read([&](store::Sqlite& database) {
    const auto left = store::count_ended_by(database, ended_before);
    pruned->spared = left - (options.dry_run ? std::min(left, pruned->removed) : 0);
  }));
  return pruned;
}

}  // namespace palms::client
