// The runs that bear on a file, as they stood when first asked for. A run bears on the files in its
// workspace, those of nested workspaces included.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "guard/journal/blame.hpp"
#include "store/index/run_index.hpp"
#include "store/index/state.hpp"

namespace palms::guard {

class Roster {
 public:
  explicit Roster(store::State& state) : state_(state) {}

  // Those that are live, or queued, and whose guard is on.
  std::vector<RunSpan> guarded(const std::string& path);
  // All that are live, the latest few that are not, and those of `run_ids`.
  std::vector<RunSpan> lately(const std::string& path, const std::set<std::string>& run_ids = {});

  // Whether a run with its guard on was live at that time, or is now.
  bool was_guarded(const std::string& path, WallTime time);
  // In any workspace: those that are live, or whose end nobody has been given.
  std::vector<std::string> unsettled();

  // Whether the command of one of these runs names the file, as for an inferred claim.
  bool any_names(const std::vector<std::string>& run_ids, const std::string& path);

  // Whoever started or joined the run.
  std::set<std::string> callers_of(const std::string& run_id);

  // False after the index could not be read, when no run's absence proves anything.
  bool complete() const { return complete_; }

 private:
  const std::vector<store::RunRow>& rows();
  const std::optional<RunSpan>& span_of(const std::string& run_id);

  store::State& state_;
  std::optional<std::vector<store::RunRow>> rows_;
  std::map<std::string, std::optional<RunSpan>> spans_;
  std::map<std::string, std::vector<std::string>> named_;  // by run
  bool complete_ = true;
};

}  // namespace palms::guard
