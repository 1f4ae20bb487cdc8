// The links from one agent client to PALMS. The client itself is never run, and neither is any
// command of its configs that is not PALMS's.
#pragma once

#include "agents/doctor/finding.hpp"
#include "agents/doctor/rehearsal.hpp"
#include "agents/setup/clients.hpp"

namespace palms::agents::doctor {

Findings check_client(Rehearsal& rehearsal, const setup::Client& client);

}  // namespace palms::agents::doctor
