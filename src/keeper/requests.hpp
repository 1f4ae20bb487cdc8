// A keeper's answers to its callers. protocol/messages.hpp has the messages.
#pragma once

#include "base/json_fwd.hpp"
#include "keeper/peers.hpp"
#include "keeper/supervisor.hpp"

namespace palms::keeper {

void serve_request(Supervisor& supervisor, Peer& peer, const Json& message);

}  // namespace palms::keeper
