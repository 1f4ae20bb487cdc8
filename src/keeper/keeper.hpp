// The keeper's process. It holds a run's lock and socket, and gives the run a supervisor and a
// runner.
#pragma once

namespace palms::keeper {

// Keeps the one run that the starting process hands over, and returns when it is all done.
int run_keeper();

}  // namespace palms::keeper
