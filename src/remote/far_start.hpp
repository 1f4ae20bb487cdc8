// Starts a run for another machine, at most once however often that is asked.
#pragma once

#include <memory>
#include <string>

#include "base/json_fwd.hpp"
#include "client/wait/link.hpp"

namespace palms::remote {

// A link to the run with that id, which is started where there is none and `body` has a contract.
// After an error there is no such run, and none will start: a start that an older relay has yet to
// read is refused. The error's message is empty where nothing was to be started.
Result<std::unique_ptr<client::Link>> find_or_start(client::Session& session,
                                                    const std::string& run_id, const Json& body);

// Known even when the run's folder has been removed, until `forget_start`.
bool was_started_here(const std::string& run_id);
// The other machine has the outcome, and so never asks for this start again.
void forget_start(const std::string& run_id);
void forget_old_starts();

}  // namespace palms::remote
