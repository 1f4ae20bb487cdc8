// What the daemon needs to know of one git repository. Git is asked only for what it has stored,
// and never to read a file of the workspace.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "guard/daemon/protocol.hpp"

namespace palms::guard::daemon {

// A tracked file, and how it looked on disk when git last found it equal to its blob.
struct IndexEntry {
  std::string_view path;
  std::string_view blob;  // empty where that cannot stand in for the file
  std::uint64_t size = 0;
  FileTime modified;
  FileTime changed;
};

// Paths are relative to its top folder.
class Repository {
 public:
  static Result<Repository> open(std::string folder);

  Result<> read_index(const std::function<void(const IndexEntry&)>& on_entry) const;
  // One for each id: nothing where git no longer has it.
  std::vector<std::optional<std::string>> blobs(const std::vector<std::string>& ids) const;

  // Whether the ignore rules that it keeps outside the tree have changed since the last call.
  bool own_rules_changed();

 private:
  std::string folder_;
  std::string git_folder_;
  std::string common_folder_;  // the same, except in a linked worktree
  std::string rules_stamp_;
};

}  // namespace palms::guard::daemon
