// A session's dealings with the write guard's journal. Where nothing is being guarded, each call
// here costs one stat, and opens nothing.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/query/lookup.hpp"
#include "guard/journal/journal.hpp"
#include "store/journal/conflicts.hpp"
#include "task/record.hpp"

namespace palms::client {

class GuardSession {
 public:
  GuardSession(Session& session, Millis busy_timeout)
      : session_(session), busy_timeout_(busy_timeout) {}

  // Null without a state folder.
  guard::Journal* journal();
  // The same, and null unless the journal is flagged for this session's workspace or caller.
  guard::Journal* busy_journal();

  // Checks the tracked files again, and repairs those that a run has overwritten.
  void recheck();
  // The run's conflicts, open or not, after such a check. `has_ended` is as it was known before
  // this call, so that the check comes after the run's last write.
  Result<std::vector<store::journal::Conflict>> conflicts_of(const Run& run, bool has_ended);
  // Of this workspace and caller, or with `everywhere` of all.
  std::set<std::string> runs_in_conflict(bool everywhere);

  // Keeps other sessions from telling these, and returns those that none of them is about to.
  std::vector<store::journal::Untold> hold(std::vector<store::journal::Untold> untold);
  void release();

 private:
  Result<> recheck(const store::journal::Scope& scope, bool even_if_fresh);

  Session& session_;
  Millis busy_timeout_;
  std::unique_ptr<guard::Journal> journal_;
  std::string held_with_;  // the session's token
  Millis fresh_until_{};   // of the last recheck
};

std::string call_to_resolve(const Session& session, const std::string& run_id,
                            std::string_view action);

// Some of the files, named from the workspace, that others have changed since the live run began:
// an agent through its hooks, or anybody at a time when the run wrote nothing.
std::vector<std::string> edits_since_start(Session& session, const Run& run);

// Adds the guard's warnings and the conflicts, with which the summary and `next` then lead.
void add_conflicts(Session& session, const Run& run, task::Record& record);

}  // namespace palms::client
