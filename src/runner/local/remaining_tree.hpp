// What still runs of a run that has ended: the processes that it kept, or those of a LOST run, as
// far as os::OrphanFinder finds them.
#pragma once

#include <string_view>
#include <vector>

#include "os/orphan_finder.hpp"
#include "runner/local/process_classifier.hpp"
#include "store/kept_processes.hpp"
#include "store/run_folder.hpp"

namespace palms::runner {

// The variable that marks a run's processes, except under the shell prefix.
constexpr std::string_view run_id_variable = "PALMS_RUN_ID";

class RemainingTree {
 public:
  RemainingTree(const store::Home& home, const store::RunFolder& folder,
                std::vector<std::string> shared_helpers);

  // For the record's `leftovers`.
  std::vector<task::Leftover> survivors();
  // Stops the tree as its keeper would have, within a bound. False when some of it remains.
  bool end();

 private:
  ClassifiedProcesses classify();

  std::optional<os::ProcessId> child_;
  std::optional<store::KeptProcesses> kept_;
  std::optional<os::OrphanFinder> orphans_;
  task::Contract contract_;
  ProcessClassifier classifier_;
};

}  // namespace palms::runner
