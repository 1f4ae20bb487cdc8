// Checks every link from an agent client to a keeper by using it. No config is changed.
// To add a check, write a `Check` and list it in `checks` in doctor.cpp.
#pragma once

#include "agents/doctor/finding.hpp"
#include "agents/doctor/rehearsal.hpp"

namespace palms::agents::doctor {

using Check = Findings (*)(Rehearsal&);

// PALMS's own findings first, then each client's.
Findings examine();

}  // namespace palms::agents::doctor
