// An MCP task holds no call open, yet its client will fetch the result and wake the agent. A
// marker file says so to the hooks, which then leave that run alone. It lapses with its server.
#pragma once

#include <string>

#include "client/query/lookup.hpp"

namespace palms::client {

void mark_task_delivery(Session& session, const std::string& run_id);
void unmark_task_delivery(Session& session, const std::string& run_id);
bool is_delivered_by_task(const Run& run, const std::string& caller);

}  // namespace palms::client
