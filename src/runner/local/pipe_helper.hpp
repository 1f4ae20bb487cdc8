// The process that PALMS adds to a script's pipelines: `palms --pipe RUN_FOLDER JOB…`.
//
//   copy              passes its input on to a closing tail, and copies it to the keeper
//   drain STEP STAGE  stands in for a reader that has left, for a moment, to see whether the
//                     writer had finished
//
// It prints nothing of its own, exits 0, and does its part of the pipeline also without a keeper.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace palms::runner {

constexpr std::string_view pipe_helper_flag = "--pipe";

// The named pipes in the run's folder, while its script runs.
constexpr std::string_view reports_pipe = "steps.pipe";
constexpr std::string_view copies_pipe = "copies.pipe";
constexpr std::string_view receipts_pipe = "receipts.pipe";

// A report that a copy is complete. The keeper answers with a byte once it has logged all of it.
constexpr std::string_view copied_report = "copied";

// `words` follow the flag.
int run_pipe_helper(std::span<const std::string> words);

}  // namespace palms::runner
