// Starts a run, or joins the one that the contract names, and waits for it.
#pragma once

#include "client/wait/wait.hpp"
#include "task/contract.hpp"

namespace palms::client {

// The reply has one record. With `lifetime: "caller"` the run is stopped when this process ends.
// Where the state folder is unusable, a call that waits for the end runs standalone.
Result<Reply> run(Session& session, const task::Contract& contract, const WaitOptions& options);

}  // namespace palms::client
