// Completes a record with what can change after it was made, before a caller sees it.
#pragma once

#include <string>

#include "client/query/lookup.hpp"
#include "task/record.hpp"

namespace palms::client {

// The calls that `next` can name, spelt for this session's dialect.
std::string call_to_wait(const Session& session, const std::string& run_id);
std::string call_to_stop(const Session& session, const std::string& run_id);

// A list of runs takes what is stored, so that it waits for the daemon for none of them.
enum class Freshness { CaughtUp, AsStored };

task::Record present(Session& session, const Run& run, task::Record record,
                     Freshness freshness = Freshness::CaughtUp);

}  // namespace palms::client
