// TCP ports on this machine's loopback addresses.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "os/process.hpp"

namespace palms::os {

// Connects and hangs up at once. It waits a moment at most.
bool port_accepts(std::uint16_t port);

// Whether a server could listen there, at every address. It never listens itself.
bool port_is_free(std::uint16_t port);

// The process that listens there, where the system tells.
std::optional<Process> port_holder(std::uint16_t port);

struct ListeningPorts {
  std::set<std::uint16_t> ports;
  bool complete = true;  // the system has told of every one of the processes
};

// Those on which these processes listen, at any address. It connects to none.
ListeningPorts ports_of(const std::vector<Process>& processes);

}  // namespace palms::os
