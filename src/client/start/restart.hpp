// Runs a stored contract again.
#pragma once

#include <string>

#include "base/json_fwd.hpp"
#include "client/reply.hpp"
#include "client/wait/wait.hpp"

namespace palms::client {

// Under the run's name, in place of the run if that is live. It waits until a server is ready, and
// for the end of any other run. `given` is a part of a contract, which outranks the stored one. A
// field that was stored with a secret masked must be in it, unless this caller has that variable.
Result<Reply> restart(Session& session, const std::string& id, const Json& given,
                      WaitOptions options);

}  // namespace palms::client
