#include "client/guard/guard_session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.hpp"
#include "guard/coverage.hpp"
#include "guard/journal/evidence.hpp"
#include "guard/workspace/paths.hpp"
#include "os/system.hpp"

namespace palms::client {
namespace {

// One recheck serves all the records of a list, and all the steps of a hook.
constexpr Millis recheck_lifetime{100};
constexpr std::size_t most_shown_conflicts = 20;
constexpr std::size_t most_doubt_warnings = 3;
constexpr std::size_t most_summary_path_bytes = 120;

// One for each file, and the gravest first.
std::vector<task::Conflict> by_file(const std::vector<store::journal::Conflict>& conflicts,
                                    const std::string& workspace) {
  std::vector<task::Conflict> files;
  std::set<std::string_view> seen;
  for (const auto kind : {task::Conflict::Kind::Overwritten, task::Conflict::Kind::Held,
                          task::Conflict::Kind::Suspected, task::Conflict::Kind::Repaired}) {
    for (const auto& conflict : conflicts) {
      const bool shown = conflict.state == store::journal::Conflict::State::Open ||
                         conflict.state == store::journal::Conflict::State::Repaired;
      if (shown && conflict.kind == kind && seen.insert(conflict.path).second)
        files.push_back({valid_utf8(guard::relative_to(workspace, conflict.path)), kind});
    }
  }
  return files;
}

std::string conflict_sentence(const std::vector<task::Conflict>& files) {
  const auto path = one_line(files.front().path, most_summary_path_bytes);
  const auto others = files.size() > 1
                          ? fmt::format(" (also in {})", count_of(files.size() - 1, "other file"))
                          : "";
  switch (files.front().kind) {
    case task::Conflict::Kind::Repaired:
      return fmt::format(
          "It wrote a stale copy over an edit of {}{}; PALMS merged both, so the file has the edit "
          "and this run's change. ",
          path, others);
    case task::Conflict::Kind::Held:
      return fmt::format(
          "Conflict: it wrote over an edit of {}{}; the edit is back, and this run's version, "
          "which collides with it, is held. ",
          path, others);
    default:
      return fmt::format(
          "Conflict: an edit of {} {} overwritten during this run{}; both versions are kept. ",
          path, files.front().kind == task::Conflict::Kind::Overwritten ? "was" : "may have been",
          others);
  }
}

std::string doubt_warning(const Session& session, const Run& run,
                          const store::journal::Conflict& conflict) {
  const auto path =
      one_line(guard::relative_to(run.row.workspace, conflict.path), most_summary_path_bytes);
  if (conflict.edited == 0) {
    return fmt::format(
        "{} was written after the agent's edit, perhaps by this run; no copy is kept of a file "
        "that is ignored or over 16 MiB, so check that the edit is still there",
        path);
  }
  return fmt::format(
      "an edit is gone from {}, and PALMS cannot tell whether this run or somebody else took it "
      "out, so it left the file alone; {} shows it, and merge puts it back",
      path, call_to_resolve(session, run.row.run_id, "diff"));
}

}  // namespace

guard::Journal* GuardSession::journal() {
  if (const auto state = session_.state(); state && !journal_)
    journal_ = std::make_unique<guard::Journal>(**state, busy_timeout_);
  return journal_.get();
}

guard::Journal* GuardSession::busy_journal() {
  const bool busy =
      journal() != nullptr && store::journal::has_flags(journal_->home()) &&
      store::journal::is_flagged(journal_->home(), {session_.workspace(), session_.caller()});
  return busy ? journal_.get() : nullptr;
}

Result<> GuardSession::recheck(const store::journal::Scope& scope, bool even_if_fresh) {
  if (os::awake_now() < fresh_until_ && !even_if_fresh) return {};
  if (!store::journal::is_flagged(journal_->home(), scope)) return {};
  PALMS_TRY(journal_->recheck(scope));
  fresh_until_ = os::awake_now() + recheck_lifetime;
  return {};
}

void GuardSession::recheck() {
  // A check that fails is made again, and warned of, when the run is shown.
  if (busy_journal() != nullptr) (void)recheck({session_.workspace(), session_.caller()}, false);
}

Result<std::vector<store::journal::Conflict>> GuardSession::conflicts_of(const Run& run,
                                                                         bool has_ended) {
  std::vector<store::journal::Conflict> found;
  const store::journal::Scope scope{run.row.workspace, run.row.caller};
  const bool flagged =
      store::journal::has_flags(run.home) && store::journal::is_flagged(run.home, scope);
  if (!(flagged || guard::has_had_conflict(run.folder())) || journal() == nullptr) return found;
  const auto checked = recheck(scope, has_ended && run.row.index_state == store::IndexState::Live);
  PALMS_TRY(journal_->read([&](store::Sqlite& database) {
    found = store::journal::conflicts_of(database, run.row.run_id);
  }));
  if (found.empty()) PALMS_TRY(checked);
  return found;
}

std::set<std::string> GuardSession::runs_in_conflict(bool everywhere) {
  std::set<std::string> run_ids;
  if (journal() == nullptr || !store::journal::has_flags(journal_->home())) return run_ids;
  recheck();
  const store::journal::Scope scope{session_.workspace(), session_.caller()};
  (void)journal_->read([&](store::Sqlite& database) {
    for (auto& conflict : store::journal::open_conflicts(database, everywhere ? nullptr : &scope))
      run_ids.merge(conflict.run_ids);
  });
  return run_ids;
}

// Where the journal cannot be written, what was read stands: a notice may then be repeated.
std::vector<store::journal::Untold> GuardSession::hold(std::vector<store::journal::Untold> untold) {
  const auto& caller = session_.caller();
  held_with_ = session_.token();
  (void)journal_->write([&](store::Sqlite& database) {
    std::set<std::int64_t> free;
    for (const auto& entry : store::journal::untold_conflicts(database, caller)) {
      if (!session_.is_rival(entry.teller)) free.insert(entry.conflict.id);
    }
    std::erase_if(untold, [&](const auto& entry) { return !free.contains(entry.conflict.id); });
    for (const auto& entry : untold)
      store::journal::set_teller(database, entry.conflict.id, caller, held_with_);
  });
  return untold;
}

void GuardSession::release() {
  const auto token = std::exchange(held_with_, {});
  if (token.empty()) return;
  (void)journal_->write(
      [&](store::Sqlite& database) { store::journal::release_teller(database, token); });
}

std::string call_to_resolve(const Session& session, const std::string& run_id,
                            std::string_view action) {
  if (session.dialect() == Dialect::Mcp)
    return fmt::format(R"(resolve_writes {{"id":"{}","action":"{}"}})", run_id, action);
  return fmt::format("palms resolve {} {}", run_id, action);
}

std::vector<std::string> edits_since_start(Session& session, const Run& run) {
  constexpr std::int64_t most_examined_files = 64;
  auto edits = guard::edits_noted(run.folder());
  const auto start = run.folder().events().start;
  auto* kept = session.guard().journal();
  if (!edits.empty() || !start || kept == nullptr) return edits;
  if (!store::journal::is_flagged(run.home, {.workspace = run.row.workspace})) return edits;
  guard::ask_to_count_writes(guard::RunList(**session.state()), {run.row}, Millis(300));
  const auto counts = store::write_counts_of(run.folder());
  const auto is_anothers = [&](const store::journal::Version& version) {
    return version.origin == store::journal::Origin::Write && version.size > 0 &&
           version.at > start->at && guard::activity_at(counts, version) == guard::Activity::None;
  };
  (void)kept->read([&](store::Sqlite& database) {
    for (const auto& file : store::journal::tracked_files(database, most_examined_files)) {
      if (guard::is_inside(run.row.workspace, file.path) &&
          std::ranges::any_of(store::journal::versions_of(database, file.path), is_anothers)) {
        edits.push_back(guard::relative_to(run.row.workspace, file.path));
      }
    }
  });
  return edits;
}

void add_conflicts(Session& session, const Run& run, task::Record& record) {
  if (!run.recorded()) return;
  const auto found = session.guard().conflicts_of(run, record.ended());
  for (auto& warning : guard::warnings_of(run.folder(), record.status == task::Status::Success))
    record.warnings.push_back(std::move(warning));
  if (!found) {
    record.warnings.push_back("the write guard could not look for lost edits: " +
                              found.error().message);
  }
  if (!found || found->empty()) return;
  record.last_conflict = found->back().id;
  std::size_t doubts = 0;
  for (const auto& conflict : std::views::reverse(*found)) {
    if (conflict.state == store::journal::Conflict::State::Doubtful &&
        ++doubts <= most_doubt_warnings)
      record.warnings.push_back(doubt_warning(session, run, conflict));
  }
  if (doubts > most_doubt_warnings)
    record.warnings.push_back("the same holds for " +
                              count_of(doubts - most_doubt_warnings, "more file"));
  auto files = by_file(*found, run.row.workspace);
  if (files.empty()) return;
  record.summary.insert(0, conflict_sentence(files));
  files.resize(std::min(files.size(), most_shown_conflicts));
  const auto gravest = files.front();
  record.conflicts.insert(gravest.is_open() ? record.conflicts.begin() : record.conflicts.end(),
                          files.begin(), files.end());
  if (gravest.is_open())
    record.next = call_to_resolve(session, record.run_id,
                                  gravest.kind == task::Conflict::Kind::Held ? "diff" : "merge");
}

}  // namespace palms::client
