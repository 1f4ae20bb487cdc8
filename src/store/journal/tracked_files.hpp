// The files that changed while a run was live, and the agents' calls that may be changing them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "store/journal/database.hpp"

namespace palms::store::journal {

struct TrackedFile {
  std::string path;
  // The versions from `first` to `version` are those that a live run may have read. Both are 0 for
  // a file of which no copy is kept.
  std::int64_t first = 0;
  std::int64_t version = 0;
  std::string stamp;          // empty when only reading can tell whether the file has changed
  WallTime seen;              // when it was last known to hold `version`
  std::int64_t modified = 0;  // the file's mtime then, in nanoseconds
  std::string editor;         // the last caller whose hook came for it
  std::string call;           // the editor's tool call, between its two hooks
  WallTime shell_call_began;  // zero where that call is an edit tool's
  WallTime changing_since;    // when a write began that is not judged yet
};

std::optional<TrackedFile> tracked_file(Sqlite& database, const std::string& path);
// Those that a hook saw come first, and then the latest.
std::vector<TrackedFile> tracked_files(Sqlite& database, std::int64_t limit);
void save(Sqlite& database, const TrackedFile& file);
void untrack(Sqlite& database, const std::string& path);
// The file that can best be given up: one without an open conflict. Empty when there is none.
std::string least_needed_file(Sqlite& database);

struct ShellCall {
  Scope scope;
  WallTime began;
  WallTime ended = WallTime::max();  // while it lasts
};

// Only the latest few are kept.
void add_shell_call(Sqlite& database, const std::string& call, const ShellCall& facts);
std::vector<ShellCall> shell_calls(Sqlite& database);
// Ends that call of the caller, and its edits. An empty `call` means all of them.
void end_calls(Sqlite& database, const std::string& caller, const std::string& call, WallTime now);

}  // namespace palms::store::journal
