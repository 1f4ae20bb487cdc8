// What a client's own sandbox keeps from the shell prefix.
#pragma once

#include <optional>

#include "agents/doctor/finding.hpp"
#include "agents/setup/clients.hpp"

namespace palms::agents::doctor {

// Nothing where the client's configs leave its sandbox off.
std::optional<Finding> check_client_sandbox(const setup::Client& client);

}  // namespace palms::agents::doctor
