// An MCP task holds no call open, yet its client will fetch the result and wake the agent. A
// promise says so to the hooks, which then leave that run alone. It lapses with its server.
#pragma once

#include <string>

#include "client/query/lookup.hpp"

namespace palms::client {

void promise_to_tell(Session& session, const std::string& run_id);
void withdraw_promise(Session& session, const std::string& run_id);
bool is_promised(const Run& run, const std::string& caller);

}  // namespace palms::client
