// The journal: versions of workspace files, kept while runs are live, and the conflicts that arise
// when a later version has lost an edit. It detects and repairs; it prevents nothing.
//
// It has a database of its own, which only those open who have something to guard. Every path is
// absolute and resolved (see resolve_path). An object belongs to one thread.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "base/time.hpp"
#include "guard/journal/scope.hpp"
#include "guard/workspace/user_file.hpp"
#include "store/index/state.hpp"

namespace palms::guard {

// A version that the daemon saw stay unchanged.
struct Sighting {
  std::string path;
  Snapshot now;  // from read_snapshot; without content for a deletion
  // What the file held before, from the baseline. It is used when the journal does not follow the
  // file yet. Without it, this version is kept but is not an edit.
  std::optional<Content> previous;
};

class JournalTransaction;
class Roster;

class Journal {
 public:
  // `runs` is the main database, and outlives the journal. Nothing is opened before it is needed.
  Journal(store::State& runs, Millis patience) : runs_(runs), patience_(patience) {}

  // For the daemon. One transaction, which hooks wait for: pass some dozens at a time. Files that
  // no run covers are skipped. New conflicts are announced, and a failure is noted as a gap.
  Result<> record(std::span<const Sighting> sightings);

  // For hooks, in journal_hooks.cpp. A write between the two is that edit; without the second there
  // was none.
  Result<> before_edit(const std::string& caller, const std::string& path);
  Result<> after_edit(const std::string& caller, const std::string& path);
  Result<> edit_failed(const std::string& caller, const std::string& path);
  // For a call that may write files. `call` tells it from the caller's others. The files that it
  // plainly writes are kept before and after it, but a call can last too long to be sure who wrote.
  Result<> shell_began(const Scope& scope, const std::string& call,
                       std::span<const std::string> paths = {});
  Result<> shell_ended(const std::string& caller, const std::string& call);
  // The caller has no edit or shell call under way, whatever hooks were left out.
  Result<> caller_rests(const std::string& caller);
  // `heir` takes the caller's place as the one to hear of its edits' conflicts.
  Result<> transfer_runs(const std::string& caller, const std::string& heir);

  // Reads again the files that hooks saw edited, and forgets what no live run can harm. A write
  // that may be an unfinished edit is left for later, unless this is a run's `last_look`.
  Result<> recheck(const Scope& scope, bool last_look = false);

  // The one way to change a user's file on request: keeps `current`, which read_snapshot gave, and
  // then does as replace_user_file. The new version counts as an edit, and never as losing one.
  Result<> change_file(const std::string& path, const Snapshot& current, const Content& content,
                       std::optional<int> permissions = {});

  // For the queries of versions.hpp and conflicts.hpp. As State's, but `read` does nothing where
  // there is no journal yet.
  Result<> read(const store::State::Work& work);
  Result<> write(const store::State::Work& work);

  const store::Home& home() const { return runs_.home(); }

 private:
  store::State& database();
  // Runs `work` in a transaction, then announces the conflicts that it opened.
  Result<> update(Roster& roster, const std::function<void(JournalTransaction&)>& work);
  // The same, and a failure is noted as a gap.
  Result<> update_file(const std::string& path,
                       const std::function<void(JournalTransaction&)>& work);
  void note_damage();

  store::State& runs_;
  Millis patience_;
  std::unique_ptr<store::State> database_;
  std::string noted_damage_;
};

}  // namespace palms::guard
