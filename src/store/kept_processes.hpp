// The processes that a run has left running on purpose. They belong to it until they are gone.
//
// The keeper writes them to the run's folder before the outcome, and removes the file with the
// last.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/process.hpp"

namespace palms::store {

struct KeptProcesses {
  os::ProcessId keeper;  // it adopts those that lose their parent
  std::vector<os::ProcessId> processes;

  bool any_runs() const;
};

// With no processes, the file is removed. A write that fails is dropped.
void store_kept_processes(const std::string& run_folder, const std::vector<os::ProcessId>& kept);
// Only those of this boot and this set of pids.
std::optional<KeptProcesses> read_kept_processes(const std::string& run_folder);

}  // namespace palms::store
