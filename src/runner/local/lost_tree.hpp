// What still runs of a run whose keeper is gone, as far as os::OrphanFinder finds it.
#pragma once

#include <string_view>
#include <vector>

#include "os/orphan_finder.hpp"
#include "runner/local/process_classifier.hpp"
#include "store/run_folder.hpp"

namespace palms::runner {

// The variable that marks a run's processes, except under the shell prefix.
constexpr std::string_view run_id_variable = "PALMS_RUN_ID";

class LostTree {
 public:
  LostTree(const store::Home& home, const store::RunFolder& folder,
           std::vector<std::string> shared_helpers);

  // For the record's `leftovers`.
  std::vector<task::Leftover> survivors();
  // Stops the tree as its keeper would have, within a bound. False when some of it remains.
  bool end();

 private:
  ClassifiedProcesses classify();

  std::optional<os::ProcessId> child_;
  std::optional<os::OrphanFinder> orphans_;
  task::Contract contract_;
  ProcessClassifier classifier_;
};

}  // namespace palms::runner
