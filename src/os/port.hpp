// TCP ports on this machine's loopback addresses.
#pragma once

#include <cstdint>
#include <optional>

#include "os/process.hpp"

namespace palms::os {

// Connects and hangs up at once. It waits a moment at most.
bool port_accepts(std::uint16_t port);

// The process that listens there, where the system tells.
std::optional<Process> port_holder(std::uint16_t port);

}  // namespace palms::os
