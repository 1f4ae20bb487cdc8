// The journal keeps versions of files while runs are live. When a run writes a stale copy over an
// edit, it puts the edit back.
//
// It has a database of its own, which only those open who have something to guard. Every path is
// absolute and resolved (see resolve_path). An object belongs to one thread.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "base/time.hpp"
#include "guard/workspace/user_file.hpp"
#include "store/index/state.hpp"
#include "store/journal/database.hpp"

namespace palms::guard {

// A file as it was read after it may have changed.
struct FileChange {
  std::string path;
  Snapshot now;  // without content for a deletion
  // What the file held before, for when the journal does not track it yet. Without that, this
  // version is kept but is not an edit.
  std::optional<Content> previous;
  WallTime began;        // when the change was first reported; zero if it was not
  bool is_copy = false;  // no run was live at the change, so it is only kept for the next
};

struct ToolCall {
  store::journal::Scope scope;  // the caller, and the workspace that it is in
  std::string id;
  bool is_shell = false;
};

class RunList;

class Journal {
 public:
  // `runs` is the main database, and outlives the journal. Nothing is opened before it is needed.
  Journal(store::State& runs, Millis busy_timeout) : runs_(runs), busy_timeout_(busy_timeout) {}

  // Judges and keeps new versions, some dozens at a time. It only copies files that no run covers,
  // and notes a failure as a gap. Both return whether a write is left for a later recheck.
  Result<bool> record(std::span<const FileChange> changes);
  // The same for the tracked files that have changed. It forgets those that no run can harm.
  Result<bool> recheck(const store::journal::Scope& scope);

  bool tracks(const std::string& path);

  // For hooks. A write to one of the `paths` between the two is the call's edit, unless a run is
  // seen to have made it.
  Result<> call_begins(const ToolCall& call, const std::vector<std::string>& paths);
  // Without an id, all of the caller's calls are over. `edited` is what an edit tool has written.
  Result<> call_ends(const ToolCall& call, const std::vector<std::string>& edited);

  // The one way to change a user's file on request: keeps `current`, which read_snapshot gave, and
  // then does as replace_user_file. The new version counts as an edit, and never as losing one.
  Result<> change_file(const std::string& path, const Snapshot& current, const Content& content,
                       std::optional<int> permissions = {});

  // For the queries of store/journal. As State's, but `read` does nothing where there is no journal
  // yet, and `write` keeps it within its size.
  Result<> read(const store::State::Work& work);
  Result<> write(const store::State::Work& work);

  const store::Home& home() const { return runs_.home(); }

 private:
  store::State& database();
  Result<bool> update(RunList& runs, std::span<const FileChange> changes, bool after_edit);
  Result<bool> check_files(RunList& runs, const std::vector<std::string>& paths, bool after_edit);
  Result<> forget(const store::journal::Scope& scope, const std::vector<std::string>& paths);
  void note_damage();

  store::State& runs_;
  Millis busy_timeout_;
  std::unique_ptr<store::State> database_;
  std::string noted_damage_;
  int attempts_ = 0;  // at the present check, after others got in its way
};

}  // namespace palms::guard
