// Sorts the processes of a run's tree into those that a stop ends and those that it spares: the
// daemon, other runs' keepers with their trees, and shared helpers.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "os/process.hpp"
#include "output/pattern.hpp"
#include "store/home.hpp"
#include "task/record.hpp"

namespace palms::runner {

struct ClassifiedProcesses {
  std::vector<os::Process> own;  // each parent before its children
  std::vector<os::Process> spared;
  std::vector<task::Leftover> kept;  // one for each inner run or helper
};

class ProcessClassifier {
 public:
  ProcessClassifier(store::Home home, std::vector<std::string> shared_helpers,
                    std::vector<std::string> secrets);

  // `members` has each parent before its children. `child` is the command's own process.
  ClassifiedProcesses take(const std::vector<os::Process>& members, os::ProcessId child);

  // Once signalled, a process stays the run's own, whatever it looks like after losing its parent.
  bool mark_signalled(os::ProcessId id) { return signalled_.insert(id).second; }
  bool was_signalled(os::ProcessId id) const { return signalled_.contains(id); }

  task::Leftover describe(const os::Process& process, bool killed) const;
  std::string masked(std::string_view text) const;

 private:
  bool is_helper(const os::Process& process, std::vector<std::string> arguments);
  std::optional<task::Leftover> describe_inner_run(const os::Process& keeper,
                                                   const std::string& run_id,
                                                   const std::vector<os::Process>& members) const;

  store::Home home_;
  std::vector<std::string> helper_sources_;
  std::vector<output::Pattern> helpers_;  // compiled when first needed
  std::vector<std::string> secrets_;
  std::set<os::ProcessId> signalled_;
};

}  // namespace palms::runner
