// Tells the keepers of a caller's live runs that one of its shell calls is about to run a kill
// command, so that an end which a kill could cause is TERMINATED and no failure.
//
// Neither function reports a fault, and each waits at most a second for the keepers: a run that
// does not hear of the kill just ends as it would without PALMS.
#pragma once

#include <string>

#include "client/session.hpp"

namespace palms::client {

// Call before the shell call starts. It covers the runs that are live now, for 60 s at most, with
// `command` as the reason. `call_id` is any text that tells this call from the caller's others.
//
// A subagent's caller is "CONVERSATION/AGENT". The shell prefix cannot always tell who calls, so
// its runs are covered by a kill from anywhere in their conversation.
void declare_kill(Session& session, const std::string& call_id, const std::string& command);

// Call after the shell call, from any process of the same caller: the declaration ends 2 s from
// now. It is never lengthened, and reaches no run that it did not cover.
void close_kill(Session& session, const std::string& call_id);

}  // namespace palms::client
