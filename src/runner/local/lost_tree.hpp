// What still runs of a run whose keeper is gone, as far as os::Remains finds it.
#pragma once

#include <string_view>
#include <vector>

#include "os/remains.hpp"
#include "runner/local/census.hpp"
#include "store/run_folder.hpp"

namespace palms::store {

// The variable that marks a run's processes, except under the shell prefix.
constexpr std::string_view run_id_variable = "PALMS_RUN_ID";

// The process of a run's command, while it runs. It needs no keeper.
std::optional<os::ProcessId> living_child(const RunFolder& folder);

class LostTree {
 public:
  LostTree(const Home& home, const RunFolder& folder, std::vector<std::string> shared_helpers);

  // For the record's `leftovers`.
  std::vector<task::Leftover> survivors();
  // Stops the tree as its keeper would have, within a bound. False when some of it remains.
  bool end();

 private:
  Census census();

  std::optional<os::ProcessId> child_;
  std::optional<os::Remains> remains_;
  task::Contract contract_;
  CensusTaker taker_;
};

}  // namespace palms::store
