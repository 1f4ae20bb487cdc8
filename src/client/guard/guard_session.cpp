#include "client/guard/guard_session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "guard/coverage.hpp"
#include "guard/workspace/paths.hpp"
#include "os/system.hpp"

namespace palms::client {
namespace {

// One look serves all the records of a list, and all the steps of a hook.
constexpr Millis look_lifetime{100};
constexpr std::size_t most_shown_conflicts = 20;
constexpr std::size_t most_summary_path_bytes = 120;

// One for each file, and `overwritten` first, since that decides the exit code.
std::vector<task::Conflict> by_file(const std::vector<guard::Conflict>& open,
                                    const std::string& workspace) {
  std::vector<task::Conflict> files;
  std::set<std::string_view> seen;
  for (const auto kind : {task::Conflict::Kind::Overwritten, task::Conflict::Kind::Suspected}) {
    for (const auto& conflict : open) {
      if (conflict.kind == kind && seen.insert(conflict.path).second)
        files.push_back({valid_utf8(guard::relative_to(workspace, conflict.path)), kind});
    }
  }
  return files;
}

std::string conflict_sentence(const std::vector<task::Conflict>& files) {
  const bool sure = files.front().kind == task::Conflict::Kind::Overwritten;
  return fmt::format(
      "Conflict: an edit of {} {} overwritten during this run{}; both versions are kept. ",
      one_line(files.front().path, most_summary_path_bytes), sure ? "was" : "may have been",
      files.size() > 1 ? fmt::format(" (also in {})", count_of(files.size() - 1, "other file"))
                       : "");
}

}  // namespace

guard::Journal* GuardSession::journal() {
  if (const auto state = session_.state(); state && !journal_)
    journal_ = std::make_unique<guard::Journal>(**state, patience_);
  return journal_.get();
}

guard::Journal* GuardSession::busy_journal() {
  const bool busy =
      journal() != nullptr && guard::has_any_business(journal_->home()) &&
      guard::has_business(journal_->home(), {session_.workspace(), session_.caller()});
  return busy ? journal_.get() : nullptr;
}

Result<> GuardSession::look(const guard::Scope& scope, bool last_look) {
  const bool fresh = os::awake_now() < looked_until_ && scope.workspace == looked_at_.workspace &&
                     (scope.caller.empty() || scope.caller == looked_at_.caller);
  if (fresh && !last_look) return {};
  PALMS_TRY(journal_->recheck(scope, last_look));
  looked_at_ = scope;
  looked_until_ = os::awake_now() + look_lifetime;
  return {};
}

void GuardSession::recheck() {
  // A look that fails is made again, and warned of, when the run is shown.
  if (busy_journal() != nullptr) (void)look({session_.workspace(), session_.caller()}, false);
}

Result<std::vector<guard::Conflict>> GuardSession::conflicts_of(const Run& run, bool has_ended) {
  std::vector<guard::Conflict> open;
  const guard::Scope scope{.workspace = run.row.workspace};
  if (!guard::has_business(run.home, scope) || journal() == nullptr) return open;
  const auto looked = look(scope, has_ended && run.row.index_state == store::IndexState::Live);
  PALMS_TRY(journal_->read(
      [&](store::Sqlite& database) { open = guard::conflicts_of(database, run.row.run_id); }));
  if (open.empty()) PALMS_TRY(looked);
  return open;
}

std::set<std::string> GuardSession::runs_in_conflict(bool everywhere) {
  std::set<std::string> run_ids;
  if (journal() == nullptr || !guard::has_any_business(journal_->home())) return run_ids;
  recheck();
  (void)journal_->read([&](store::Sqlite& database) {
    if (everywhere) {
      run_ids = guard::runs_with_conflicts(database);
      return;
    }
    for (auto& conflict : guard::conflicts_in(database, {session_.workspace(), session_.caller()}))
      run_ids.merge(conflict.run_ids);
  });
  return run_ids;
}

// Where the journal cannot be written, the first look stands: a notice may then be repeated.
std::vector<guard::Untold> GuardSession::hold(std::vector<guard::Untold> untold) {
  const auto& caller = session_.caller();
  held_with_ = session_.token();
  (void)journal_->write([&](store::Sqlite& database) {
    std::set<std::int64_t> free;
    for (const auto& entry : guard::untold_conflicts(database, caller)) {
      if (!session_.is_rival(entry.teller)) free.insert(entry.conflict.id);
    }
    std::erase_if(untold, [&](const auto& entry) { return !free.contains(entry.conflict.id); });
    for (const auto& entry : untold)
      guard::set_teller(database, entry.conflict.id, caller, held_with_);
  });
  return untold;
}

void GuardSession::release() {
  const auto token = std::exchange(held_with_, {});
  if (token.empty()) return;
  (void)journal_->write([&](store::Sqlite& database) { guard::release_teller(database, token); });
}

std::string call_to_resolve(const Session& session, const std::string& run_id,
                            std::string_view action) {
  if (session.dialect() == Dialect::Mcp)
    return fmt::format(R"(resolve_writes {{"id":"{}","action":"{}"}})", run_id, action);
  return fmt::format("palms resolve {} {}", run_id, action);
}

void add_conflicts(Session& session, const Run& run, task::Record& record) {
  if (!run.recorded()) return;
  const auto open = session.guard().conflicts_of(run, record.ended());
  for (auto& warning : guard::warnings_of(run.folder(), record.status == task::Status::Success))
    record.warnings.push_back(std::move(warning));
  if (!open) {
    record.warnings.push_back("the write guard could not look for lost edits: " +
                              open.error().message);
  }
  if (!open || open->empty()) return;
  auto files = by_file(*open, run.row.workspace);
  record.summary.insert(0, conflict_sentence(files));
  files.resize(std::min(files.size(), most_shown_conflicts));
  record.conflicts.insert(record.conflicts.begin(), files.begin(), files.end());
  record.last_conflict = open->back().id;
  record.next = call_to_resolve(session, record.run_id, "merge");
}

}  // namespace palms::client
