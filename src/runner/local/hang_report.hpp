// Finds out where a tree of processes hangs.
#pragma once

#include <string_view>
#include <vector>

#include "os/process.hpp"
#include "runner/local/process_classifier.hpp"
#include "task/record.hpp"

namespace palms::runner {

// What the first few are doing. It watches them for a moment.
std::vector<task::ProcessState> states_of(const std::vector<os::Process>& tree,
                                          const ProcessClassifier& classifier);

// The signal on which this process prints where it is, or empty. It may end on it too.
std::string_view traceback_signal_of(const os::Process& process);

}  // namespace palms::runner
