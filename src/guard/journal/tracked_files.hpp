// The files that the journal follows: for each, its latest version and the marks of its edits.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "guard/journal/edited_hunks.hpp"
#include "guard/journal/scope.hpp"
#include "store/index/sqlite.hpp"

namespace palms::guard {

// The stamp of a file that was last seen half written, and is read again until it is whole.
constexpr std::string_view unfinished_stamp = "unfinished";

struct TrackedFile {
  std::string path;
  std::int64_t version = 0;
  std::string stamp;  // empty when only reading can tell whether the file has changed
  WallTime read_at;
  std::string editor;             // the last caller whose hook came for it
  std::int64_t editing_from = 0;  // between an edit's two hooks, the version before it
  bool fleeting = false;          // it appeared with no hook, and none has seen it since
  std::set<std::string> run_ids;  // at work during its edits
  std::vector<EditedHunk> marks;  // oldest first
};

bool has_trail(store::Sqlite& database, const std::string& path);
std::optional<TrackedFile> load_trail(store::Sqlite& database, const std::string& path);
// Keeps the marks of the first edit and of the latest few, within a bound.
void save_trail(store::Sqlite& database, TrackedFile trail);
void drop_trail(store::Sqlite& database, const std::string& path);

struct Followed {
  std::string path;
  std::string stamp;
  bool reread = false;  // a hook saw it, it has a conflict, or it was half written
  bool idle = false;    // it is followed only for its conflict
};

// Those to reread come first, the latest of them first; the others only with `all`.
std::vector<Followed> followed_in(store::Sqlite& database, const Scope& scope, bool all);

// The run ids of a trail or a conflict as they are stored.
std::string join_ids(const std::set<std::string>& run_ids);
std::set<std::string> split_ids(const std::string& text);

}  // namespace palms::guard
