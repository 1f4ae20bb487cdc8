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

}  // namespace palms::remote
