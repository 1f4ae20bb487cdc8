#include "guard/journal/runs.hpp"

#include <algorithm>

#include "guard/workspace/paths.hpp"
#include "os/endpoint.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "store/index/subscriptions.hpp"
#include "store/write_counts.hpp"

namespace palms::guard {
namespace {

constexpr std::int64_t latest_ended_runs = 16;
constexpr std::size_t most_runs_after_a_change = 64;
// The index has the end of the command, and a filter of it may write a little longer.
constexpr Millis longest_clean_up{2000};

bool only_reads(const shell::SimpleCommand& command) {
  const auto is_file = [](const std::string& target) { return target != "/dev/null"; };
  if (std::ranges::any_of(command.redirected_to, is_file)) return false;
  if (command.words.empty()) return true;
  const auto program = os::file_name_of(command.words[0]);
  const auto verb = command.words.size() > 1 ? std::string_view(command.words[1]) : "";
  if (program == "git") return shell::is_listed(verb, "status diff log show");
  if (program == "palms") return shell::is_listed(verb, "wait list show log events");
  return shell::is_listed(command.words[0],
                          "[ cat cd date diff echo false grep head ls pgrep printf ps pwd rg sleep "
                          "stat tail test touch true wait wc");
}

bool bears_on(const store::RunRow& row, const std::string& path, const std::string& editor) {
  return is_inside(row.workspace, path) || in_one_conversation(row.caller, editor);
}

// The keeper counts the writes once more when the last process is gone.
WallTime end_of(const store::RunFolder& folder) {
  const auto outcome = os::info_of(folder.outcome_path()).value_or(os::FileInfo());
  const auto counts = store::write_counts_of(folder);
  return std::max(std::chrono::floor<Millis>(outcome.modified),
                  counts.empty() ? WallTime() : counts.back().at);
}

}  // namespace

const std::vector<store::RunRow>& RunList::rows() {
  if (rows_) return *rows_;
  auto& rows = rows_.emplace();
  complete_ = state_.read([&](store::Sqlite& database) {
    rows = store::live_runs(database, "");
    for (auto& row : store::ended_runs(database, "", latest_ended_runs))
      rows.push_back(std::move(row));
  });
  return rows;
}

const std::vector<store::RunRow>& RunList::ended_since(WallTime since) {
  if (since >= ended_since_ || !check_complete()) return ended_;
  ended_since_ = since;
  complete_ = state_.read(
      [&](store::Sqlite& database) { ended_ = store::runs_ended_since(database, since); });
  return ended_;
}

Result<> RunList::check_complete() {
  rows();
  return complete_;
}

bool RunList::is_live(const store::RunRow& row) {
  if (row.index_state != store::IndexState::Live) return false;
  const auto [known, is_new] = live_.try_emplace(row.run_id);
  if (!is_new) return known->second;
  const auto folder = folder_of(row);
  // A keeper listens until it has stored the last counts, a moment after its last process.
  known->second = folder.has_processes() || os::connect_endpoint(folder.path());
  if (!known->second) (void)folder.found_gone();  // it has written nothing from now on
  return known->second;
}

std::optional<RunSpan> RunList::read_span(const store::RunRow& row) {
  const auto folder = folder_of(row);
  const auto manifest = folder.manifest();
  const auto start = folder.events().start;
  if (!manifest || !start) return std::nullopt;
  const auto& contract = manifest->contract;
  const bool live = is_live(row);
  const auto gone = live ? std::nullopt : folder.found_gone();
  return RunSpan{row,
                 start->at,
                 live   ? WallTime::max()
                 : gone ? *gone
                        : end_of(folder),
                 !live && !gone,
                 contract.guard.mode,
                 contract.host.empty() && may_write_files(task::commands_of(contract)),
                 row.from_prefix ? contract.cwd.size() + 1 : 0};
}

std::vector<store::RunRow> RunList::live(const std::string& path, const std::string& editor) {
  std::vector<store::RunRow> found;
  for (const auto& row : rows()) {
    if (bears_on(row, path, editor) && is_live(row)) found.push_back(row);
  }
  return found;
}

bool RunList::guards(const std::string& path, const std::string& editor) {
  if (!check_complete()) return true;
  return std::ranges::any_of(rows(), [&](const store::RunRow& row) {
    if (!bears_on(row, path, editor) || !is_live(row)) return false;
    const auto [known, is_new] = guarded_.try_emplace(row.run_id);
    if (const auto manifest = is_new ? folder_of(row).manifest() : std::nullopt)
      known->second = manifest->contract.guard.mode != task::GuardMode::Off;
    return known->second;
  });
}

const std::optional<RunSpan>& RunList::span(const store::RunRow& row) {
  const auto [known, is_new] = spans_.try_emplace(row.run_id);
  if (is_new) known->second = read_span(row);
  return known->second;
}

std::vector<RunSpan> RunList::recent(const std::string& path, const std::string& editor,
                                     WallTime changed) {
  std::vector<RunSpan> found;
  std::set<std::string_view> seen;
  const auto add = [&](const store::RunRow& row) {
    if (!bears_on(row, path, editor) || !seen.insert(row.run_id).second) return;
    if (const auto& run = span(row)) found.push_back(*run);
  };
  std::ranges::for_each(rows(), add);
  const auto most = found.size() + most_runs_after_a_change;
  for (const auto& row : ended_since(changed - longest_clean_up)) {
    if (found.size() < most) add(row);
  }
  return found;
}

std::vector<store::RunRow> RunList::all_live() {
  auto found = rows();
  std::erase_if(found, [&](const auto& row) { return !is_live(row); });
  return found;
}

std::vector<store::RunRow> RunList::unsettled() {
  auto found = rows();
  std::erase_if(found, [](const auto& row) { return row.index_state != store::IndexState::Live; });
  return found;
}

std::set<std::string> RunList::callers_of(const store::RunRow& row) {
  std::set<std::string> callers;
  (void)state_.read(
      [&](store::Sqlite& database) { callers = store::subscribers_of(database, row.seq); });
  callers.insert(row.caller);
  return callers;
}

bool in_one_conversation(std::string_view caller, std::string_view other) {
  return !other.empty() && caller.substr(0, caller.find('/')) == other.substr(0, other.find('/'));
}

bool may_write_files(const std::vector<shell::SimpleCommand>& script) {
  return script.empty() || !std::ranges::all_of(script, only_reads);
}

}  // namespace palms::guard
