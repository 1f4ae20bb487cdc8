// PALMS_OFF, with which hooks and the shell prefix step aside.
#pragma once

#include "os/system.hpp"

namespace palms::agents {

inline bool is_switched_off() {
  const auto value = os::variable("PALMS_OFF");
  return !value.empty() && value != "0";
}

}  // namespace palms::agents
