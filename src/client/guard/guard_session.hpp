// A session's dealings with the write guard's journal. Where nothing is being guarded, each call
// here costs one stat, and opens nothing.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/query/lookup.hpp"
#include "guard/journal/conflicts.hpp"
#include "guard/journal/journal.hpp"
#include "task/record.hpp"

namespace palms::client {

class GuardSession {
 public:
  GuardSession(Session& session, Millis patience) : session_(session), patience_(patience) {}

  // Null without a state folder.
  guard::Journal* journal();
  // The same, and null unless the journal has business with this session's workspace or caller.
  guard::Journal* busy_journal();

  // Reads the edited files of this session's workspace and caller again.
  void recheck();
  // The run's open conflicts, after such a look at its workspace. `has_ended` is as it was known
  // before this call, so that the look comes after the run's last write.
  Result<std::vector<guard::Conflict>> conflicts_of(const Run& run, bool has_ended);
  // Of this workspace and caller, or with `everywhere` of all.
  std::set<std::string> runs_in_conflict(bool everywhere);

  // Keeps other sessions from telling these, and returns those that none of them is about to.
  std::vector<guard::Untold> hold(std::vector<guard::Untold> untold);
  void release();

 private:
  Result<> look(const guard::Scope& scope, bool last_look);

  Session& session_;
  Millis patience_;
  std::unique_ptr<guard::Journal> journal_;
  std::string held_with_;  // the session's token
  guard::Scope looked_at_;
  Millis looked_until_{};
};

std::string call_to_resolve(const Session& session, const std::string& run_id,
                            std::string_view action);

// Adds the guard's warnings and the open conflicts, with which the summary and `next` then lead.
void add_conflicts(Session& session, const Run& run, task::Record& record);

}  // namespace palms::client
