// A staged run's copy, from the moment that its turn comes to its outcome. Both calls block, within
// the limits of a stage, and do nothing for any other run.
#pragma once

#include "base/result.hpp"
#include "store/launch.hpp"
#include "task/record.hpp"

namespace palms::keeper {

// Makes the copy, and moves the contract into it, with its probes and its stop_command.
Result<> enter_stage(store::Launch& launch);

// Once the tree is gone and before `outcome` is written: finds what was changed, and applies it
// where the contract says so.
void close_stage(const store::Launch& launch, task::Record& outcome);

}  // namespace palms::keeper
