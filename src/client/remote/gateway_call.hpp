// A caller's questions to the gateway of a host, which is started where none runs.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "client/wait/link.hpp"
#include "protocol/host_messages.hpp"
#include "protocol/launch.hpp"

namespace palms::client {

// Hands a run over. Its folder has been made, and its lock is held until this returns.
Result<std::unique_ptr<Link>> launch_on_host(os::Loop& loop, protocol::Launch launch,
                                             store::RunRow row);

// For a run on another machine: asks the relay there. It may be called from a loop's callback.
Result<Json> ask_host(const Run& run, protocol::HostMessage::Kind kind, Json body);

// Where the run's host is unreachable, has it tried again now, with this caller's ssh agent.
void try_to_reach(const Run& run);
// The same, but it waits for the result. A run that is not known as unreachable passes.
Result<> reach_host(const Run& run);

}  // namespace palms::client
