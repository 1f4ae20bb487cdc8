// The runs that bear on a file, as they stood when first asked for: those whose workspace holds it,
// and those of the conversation that edited it, which may have changed their folder.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "shell/script.hpp"
#include "store/index/run_index.hpp"
#include "store/index/state.hpp"
#include "store/run_folder.hpp"

namespace palms::guard {

// A run whose command has started.
struct RunSpan {
  store::RunRow row;
  WallTime began;
  WallTime ended = WallTime::max();  // when its last process was gone, at the latest
  bool end_was_seen = false;
  task::GuardMode mode = task::GuardMode::Journal;
  bool may_write = true;
  std::uint64_t overhead_bytes = 0;  // what its shell writes for the agent's client
};

class RunList {
 public:
  explicit RunList(store::State& state) : state_(state) {}

  // Those that are queued or have processes. `editor` may be empty.
  std::vector<store::RunRow> live(const std::string& path, const std::string& editor);
  // Whether one of those has its guard on, or may have, since the index cannot be read.
  bool guards(const std::string& path, const std::string& editor);
  // The live ones, the latest few that are not, and the first to end after the file last changed.
  std::vector<RunSpan> recent(const std::string& path, const std::string& editor, WallTime changed);
  const std::optional<RunSpan>& span(const store::RunRow& row);
  // In any workspace: the live ones, and with them those whose end nobody has been given.
  std::vector<store::RunRow> all_live();
  std::vector<store::RunRow> unsettled();

  // Whoever started or joined the run.
  std::set<std::string> callers_of(const store::RunRow& row);
  const store::Home& home() const { return state_.home(); }
  store::RunFolder folder_of(const store::RunRow& row) const { return {state_.home(), row.run_id}; }

  // Fails where the index could not be read, when no run's absence proves anything.
  Result<> check_complete();

 private:
  const std::vector<store::RunRow>& rows();
  const std::vector<store::RunRow>& ended_since(WallTime since);
  bool is_live(const store::RunRow& row);
  std::optional<RunSpan> read_span(const store::RunRow& row);

  store::State& state_;
  std::optional<std::vector<store::RunRow>> rows_;
  std::vector<store::RunRow> ended_;
  WallTime ended_since_ = WallTime::max();
  std::map<std::string, bool> live_;
  std::map<std::string, bool> guarded_;
  std::map<std::string, std::optional<RunSpan>> spans_;
  Result<> complete_;
};

// A subagent is named after its conversation.
bool in_one_conversation(std::string_view caller, std::string_view other);

// False only for a script of well-known commands that read, print or wait.
bool may_write_files(const std::vector<shell::SimpleCommand>& script);

}  // namespace palms::guard
