// The kernel's list of processes, as the tree tracker needs it. For use inside os/.
#pragma once

#include <vector>

#include "os/tree_tracker.hpp"

namespace palms::os {

// Without CPU time and memory, which cost a call for each process.
std::vector<ProcessTable::Row> process_rows();
void add_usage(Process& process);

}  // namespace palms::os
