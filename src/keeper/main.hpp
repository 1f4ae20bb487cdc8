#pragma once

namespace palms::keeper {

// Supervises the one run that the starting process hands over, and returns when it is all done.
int run_keeper();

}  // namespace palms::keeper
