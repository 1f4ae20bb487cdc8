#include "client/guard/hooks.hpp"

#include <algorithm>

#include "client/guard/guard_session.hpp"
#include "guard/journal/roster.hpp"
#include "guard/journal/tracked_files.hpp"
#include "guard/workspace/git.hpp"
#include "guard/workspace/paths.hpp"
#include "os/system.hpp"

namespace palms::client {
namespace {

// For all the files of one edit. Past it, an ignored file is kept like any other.
constexpr Millis longest_ignore_check{400};
constexpr std::size_t most_kept_shell_writes = 16;

bool is_followed(guard::Journal& journal, const std::string& path) {
  bool followed = false;
  if (guard::has_any_business(journal.home())) {
    (void)journal.read(
        [&](store::Sqlite& database) { followed = guard::has_trail(database, path); });
  }
  return followed;
}

// Resolved, and without those that no run can harm or that git ignores.
std::vector<std::string> paths_to_keep(Session& session, const std::vector<std::string>& paths) {
  std::vector<std::string> kept;
  auto* journal = session.guard().journal();
  if (journal == nullptr) return kept;
  guard::Roster roster(**session.state());
  const auto deadline = os::awake_now() + longest_ignore_check;
  const auto is_exposed = [&](const std::string& path) {
    const auto runs = roster.guarded(path);
    if (runs.empty()) return false;
    const auto& nearest = std::ranges::max_element(runs, {}, &guard::RunSpan::workspace)->workspace;
    const auto left = deadline - os::awake_now();
    return left <= Millis(0) || !guard::is_ignored(nearest, path, left);
  };
  for (const auto& given : paths) {
    auto path = guard::resolve_path(session.folder(), given);
    if (is_followed(*journal, path) || is_exposed(path)) kept.push_back(std::move(path));
  }
  return kept;
}

}  // namespace

void edit_begins(Session& session, const std::vector<std::string>& paths) {
  for (const auto& path : paths_to_keep(session, paths))
    (void)session.guard().journal()->before_edit(session.caller(), path);
}

void edit_ends(Session& session, const std::vector<std::string>& paths, bool failed) {
  for (const auto& path : paths_to_keep(session, paths)) {
    auto& journal = *session.guard().journal();
    (void)(failed ? journal.edit_failed(session.caller(), path)
                  : journal.after_edit(session.caller(), path));
  }
}

void shell_call_begins(Session& session, const std::string& call_id, const std::string& script,
                       std::vector<std::string> paths) {
  paths.resize(std::min(paths.size(), most_kept_shell_writes));
  if (!paths.empty()) paths = paths_to_keep(session, paths);
  auto* journal = paths.empty() ? session.guard().busy_journal() : session.guard().journal();
  if (journal == nullptr) return;
  // What was written before this call cannot be its doing.
  session.guard().recheck();
  if (guard::may_write_files(shell::simple_commands(script)))
    (void)journal->shell_began({session.workspace(), session.caller()}, call_id, paths);
}

void shell_call_ends(Session& session, const std::string& call_id) {
  if (auto* journal = session.guard().busy_journal())
    (void)journal->shell_ended(session.caller(), call_id);
}

void turn_changes(Session& session) {
  if (auto* journal = session.guard().busy_journal()) (void)journal->caller_rests(session.caller());
}

void transfer_edits(Session& session, const std::string& heir) {
  if (auto* journal = session.guard().busy_journal())
    (void)journal->transfer_runs(session.caller(), heir);
}

}  // namespace palms::client
