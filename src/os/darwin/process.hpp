// The kernel's list of processes, as the tree tracker needs it. For use inside os/.
#pragma once

#include <vector>

#include "os/tree_tracker.hpp"

namespace palms::os {

// Without CPU time and memory, which cost a call for each process.
std::vector<ProcessTable::Row> process_rows();
std::vector<ProcessTable::Row> process_rows_numbered(std::int64_t number);
std::vector<std::int64_t> child_pids_of(std::int64_t pid);
void add_usage(Process& process);

}  // namespace palms::os
