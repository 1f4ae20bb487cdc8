// Turns a launch into the program to start.
#pragma once

#include "os/family.hpp"
#include "protocol/launch.hpp"

namespace palms::keeper {

// With no streams yet. The environment is the keeper's own, which is the caller's, with what PALMS
// and the contract add.
os::Program program_for(const store::Launch& launch);

}  // namespace palms::keeper
