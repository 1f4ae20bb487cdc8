// A run that another run's command starts and waits for is a part of that run's work.
#pragma once

#include "protocol/launch.hpp"
#include "store/run_folder.hpp"

namespace palms::client {

// Whether this process is in the tree of that run's command.
bool encloses_this_process(const store::RunFolder& run);

// If this process belongs to a live run, a stop of that run will end the new one too. The new one
// also stays out of any queue in which a run around it holds a slot, or both would wait for ever.
// It then shares that slot with its siblings, in a queue of their own.
void nest_in_enclosing_run(protocol::Launch& launch, const store::Home& home);

}  // namespace palms::client
