#include "guard/journal/roster.hpp"

#include <algorithm>

#include "guard/claims/inferred.hpp"
#include "guard/workspace/paths.hpp"
#include "os/fs.hpp"
#include "store/run_folder.hpp"

namespace palms::guard {
namespace {

constexpr std::int64_t latest_runs = 16;

// The outcome is written once the whole tree is gone, and is dated by the same clock as any write.
WallTime end_of(const store::RunFolder& folder) {
  if (folder.is_live()) return WallTime::max();
  if (!os::exists(folder.outcome_path())) (void)folder.look();
  const auto outcome = os::info_of(folder.outcome_path());
  return outcome ? std::chrono::floor<Millis>(outcome->modified) : WallTime();
}

}  // namespace

const std::vector<store::RunRow>& Roster::rows() {
  if (rows_) return *rows_;
  auto& rows = rows_.emplace();
  const auto read = state_.read([&](store::Sqlite& database) {
    rows = store::live_runs(database, "");
    for (auto& row : store::ended_runs(database, "", latest_runs)) rows.push_back(std::move(row));
  });
  complete_ = read.has_value();
  return rows;
}

const std::optional<RunSpan>& Roster::span_of(const std::string& run_id) {
  const auto [entry, is_new] = spans_.try_emplace(run_id);
  if (!is_new || !store::is_run_id(run_id)) return entry->second;
  const store::RunFolder folder(state_.home(), run_id);
  const auto manifest = folder.manifest();
  if (!manifest) return entry->second;
  const auto& contract = manifest->contract;
  const auto end = end_of(folder);
  const auto start = folder.events().start;
  if (!start && end != WallTime::max()) return entry->second;
  entry->second = RunSpan{run_id,
                          manifest->workspace,
                          start ? std::optional(Period{start->at, end}) : std::nullopt,
                          contract.guard.mode,
                          contract.exit_criteria.until_stopped,
                          may_write_files(task::commands_of(contract))};
  return entry->second;
}

std::vector<RunSpan> Roster::guarded(const std::string& path) {
  std::vector<RunSpan> runs;
  for (const auto& row : rows()) {
    if (row.index_state != store::IndexState::Live || !is_inside(row.workspace, path)) continue;
    const auto& run = span_of(row.run_id);
    if (!run || run->mode == task::GuardMode::Off) continue;
    if (!run->at_work || run->at_work->to == WallTime::max()) runs.push_back(*run);
  }
  return runs;
}

std::vector<RunSpan> Roster::lately(const std::string& path, const std::set<std::string>& run_ids) {
  auto all = run_ids;
  for (const auto& row : rows()) {
    if (is_inside(row.workspace, path)) all.insert(row.run_id);
  }
  std::vector<RunSpan> runs;
  for (const auto& run_id : all) {
    if (const auto& run = span_of(run_id)) runs.push_back(*run);
  }
  return runs;
}

bool Roster::was_guarded(const std::string& path, WallTime time) {
  return std::ranges::any_of(lately(path), [&](const RunSpan& run) {
    return run.mode != task::GuardMode::Off && (!run.at_work || run.at_work->to >= time);
  });
}

std::vector<std::string> Roster::unsettled() {
  std::vector<std::string> run_ids;
  for (const auto& row : rows()) {
    if (row.index_state == store::IndexState::Live) run_ids.push_back(row.run_id);
  }
  return run_ids;
}

bool Roster::any_names(const std::vector<std::string>& run_ids, const std::string& path) {
  return std::ranges::any_of(run_ids, [&](const std::string& run_id) {
    const auto [named, is_new] = named_.try_emplace(run_id);
    if (const auto manifest =
            is_new ? store::RunFolder(state_.home(), run_id).manifest() : std::nullopt) {
      named->second = files_named_by(manifest->contract, manifest->workspace);
    }
    return std::ranges::binary_search(named->second, path);
  });
}

std::set<std::string> Roster::callers_of(const std::string& run_id) {
  std::set<std::string> callers;
  (void)state_.read([&](store::Sqlite& database) {
    const auto run = store::run_by_id(database, run_id);
    if (!run) return;
    callers = {run->caller};
    auto found = database.query(
        "SELECT caller FROM subscriptions WHERE run = ? AND (open OR told_end)", run->seq);
    while (found.next()) callers.insert(found.text(0));
  });
  return callers;
}

}  // namespace palms::guard
