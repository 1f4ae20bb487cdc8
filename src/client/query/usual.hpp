// How long a named task usually takes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/time.hpp"
#include "client/session.hpp"

namespace palms::client {

// The median time of the last 5 successes among the 20 earlier runs of that run's name in its
// workspace. Empty when there is none, or the database cannot be read.
std::optional<Millis> usual_time(Session& session, const std::string& run_id);

// It goes on past 100. Empty for a task that usually takes under a second, where it says nothing.
std::optional<std::int64_t> percent_of_usual(Millis elapsed, std::optional<Millis> usual);

}  // namespace palms::client
