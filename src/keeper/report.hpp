// Makes a run's record from what its parts know. `attempt` is null when none was made.
#pragma once

#include <string>

#include "keeper/attempt/attempt.hpp"
#include "keeper/run_context.hpp"
#include "task/lifecycle.hpp"
#include "task/record.hpp"

namespace palms::keeper {

// `outline` has its status. `remark` is a sentence on what holds the run up, or empty.
task::Record live_record(const RunContext& run, task::Record outline, const Attempt* attempt,
                         std::string remark);

task::Record final_record(const RunContext& run, task::Record outline,
                          const task::RunHistory& history, const Attempt* attempt);

}  // namespace palms::keeper
