// A stage on disk, inside its run's folder. Each step is whole or can be taken again:
//
//   stage/base/, stage/copy/NAME/   the files as they were, and the tree that the command changes
//   stage/origin                    written once both are complete
//   stage/changes                   written once the run has ended; the stage is then sealed
//   stage/progress                  which changes were begun, and which are settled
//   replaced/                       what applying replaced; it outlasts the stage
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "base/result.hpp"
#include "guard/stage/entry.hpp"
#include "os/file.hpp"
#include "store/run_folder.hpp"

namespace palms::guard {

// What the copy was made from.
struct StageOrigin {
  Entries entries;
  std::set<std::string> shared;
  std::string outer_rules;
};

// Whether the run has a complete copy, or writes from one that still wait.
bool has_stage(const store::RunFolder& run);

// What its stage takes, with the files that applying it has replaced.
std::uint64_t stage_disk_bytes(const store::RunFolder& run);

// Whether any of its writes were dropped on request, which the runs after it must know.
bool had_writes_discarded(const store::RunFolder& run);
Result<> note_writes_discarded(const store::RunFolder& run);

class StageFolder {
 public:
  StageFolder(const store::RunFolder& run, std::string workspace);

  const std::string& workspace() const { return workspace_; }
  std::string path() const;
  std::string base() const;
  // It has the workspace's name, which some tools take for the project's.
  std::string copy() const;
  std::string replaced() const;

  // Waits for whoever else seals, applies or discards.
  Result<os::File> lock() const;

  Result<> write_origin(const StageOrigin& origin) const;
  Result<StageOrigin> read_origin() const;

  bool is_sealed() const;
  Result<> write_changes(const Changes& changes) const;
  Result<Changes> changes() const;
  // Those that are neither applied nor discarded.
  Result<Changes> pending() const;
  Result<> note_begun(const Change& change, const std::string& hash) const;
  Result<> note_settled(const Change& change) const;

  // The stage is gone at once for every reader.
  void remove() const;

 private:
  Result<> note(const Change& change, std::string_view word) const;

  std::string run_;
  std::string workspace_;
};

}  // namespace palms::guard
