#include "client/guard/hooks.hpp"

#include <algorithm>

#include "client/guard/guard_session.hpp"
#include "guard/claims/shell_writes.hpp"
#include "guard/journal/runs.hpp"
#include "guard/workspace/paths.hpp"

namespace palms::client {
namespace {

constexpr std::size_t most_kept_shell_writes = 16;

guard::ToolCall tool_call(Session& session, const std::string& id, bool is_shell) {
  return {{session.workspace(), session.caller()}, id, is_shell};
}

std::vector<std::string> resolved(Session& session, std::vector<std::string> paths) {
  for (auto& path : paths) path = guard::resolve_path(session.folder(), path);
  return paths;
}

}  // namespace

// What was written before a call cannot be its doing, so each begins with a recheck.
void edit_begins(Session& session, const std::string& call_id,
                 const std::vector<std::string>& paths) {
  session.guard().recheck();
  if (auto* journal = session.guard().journal())
    (void)journal->call_begins(tool_call(session, call_id, false), resolved(session, paths));
}

void edit_ends(Session& session, const std::string& call_id,
               const std::vector<std::string>& paths) {
  if (auto* journal = session.guard().journal())
    (void)journal->call_ends(tool_call(session, call_id, false), resolved(session, paths));
}

void shell_call_begins(Session& session, const std::string& call_id, const std::string& script) {
  session.guard().recheck();
  auto* journal = session.guard().journal();
  if (journal == nullptr || !guard::may_write_files(shell::simple_commands(script))) return;
  auto paths = guard::files_written_by(script, session.folder(), guard::Removals::Included);
  paths.resize(std::min(paths.size(), most_kept_shell_writes));
  (void)journal->call_begins(tool_call(session, call_id, true), resolved(session, paths));
}

void shell_call_ends(Session& session, const std::string& call_id) {
  if (auto* journal = session.guard().busy_journal())
    (void)journal->call_ends(tool_call(session, call_id, true), {});
}

void turn_changes(Session& session) {
  shell_call_ends(session, "");
}

void transfer_edits(Session& session, const std::string& heir) {
  auto* journal = session.guard().busy_journal();
  if (journal == nullptr) return;
  (void)journal->write([&](store::Sqlite& database) {
    store::journal::transfer_edits(database, session.caller(), heir);
    store::journal::set_flags(journal->home(), {.caller = heir});
    store::journal::clear_flags(journal->home(), {.caller = session.caller()});
  });
}

}  // namespace palms::client
