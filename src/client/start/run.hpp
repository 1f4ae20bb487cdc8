// Starts a run, or joins the one that the contract names, and waits for it.
#pragma once

#include "client/wait/wait.hpp"
#include "task/contract.hpp"

namespace palms::client {

// The reply has one record. With `lifetime: "caller"` the run is stopped when this process ends.
// Where the state folder is unusable, a call that waits for the end runs standalone. `workspace`
// is as in LaunchOptions.
Result<Reply> run(Session& session, const task::Contract& contract, const WaitOptions& options,
                  const std::string& workspace = {});

// For the record of a run that a call has joined, and did not start.
void remark_on_joining(task::Record& record);

}  // namespace palms::client
