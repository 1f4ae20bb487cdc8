// Turns a launch into the program to start.
#pragma once

#include "os/process_tree.hpp"
#include "protocol/launch.hpp"

namespace palms::runner {

// With no streams yet. The environment is the keeper's own, which is the caller's, with what PALMS
// and the contract add.
os::Program program_for(const protocol::Launch& launch, const task::Contract& contract);

}  // namespace palms::runner
