// Checks every link from an agent client to a keeper by using it. No config is changed.
// To add a check, write a `Check` and list it in `checks` in doctor.cpp.
#pragma once

#include "agents/doctor/finding.hpp"
#include "agents/doctor/sandbox.hpp"
#include "agents/setup/clients.hpp"

namespace palms::agents::doctor {

using Check = Findings (*)(Sandbox&);

// PALMS's own findings first, then each client's.
Findings run_checks();

// Checks the links from one agent client to PALMS. The client itself is never run, and neither is
// any command of its configs that is not PALMS's.
Findings check_client(Sandbox& sandbox, const setup::Client& client);

}  // namespace palms::agents::doctor
