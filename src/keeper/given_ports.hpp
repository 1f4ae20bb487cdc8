// Puts the ports that were given out into the contract that is run.
#pragma once

#include <map>
#include <string>

#include "protocol/launch.hpp"
#include "task/contract.hpp"

namespace palms::keeper {

// The run's own port as `port`, as $PORT and where readiness implies it; and $PALMS_PORT_NAME for
// each run in `after` that has one.
task::Contract with_given_ports(task::Contract contract, const protocol::Launch& launch);

// The variables PALMS_PORT_NAME, for those of its `after` runs that are on its own machine.
std::map<std::string, std::string> ports_of_prerequisites(const protocol::Launch& launch);

}  // namespace palms::keeper
