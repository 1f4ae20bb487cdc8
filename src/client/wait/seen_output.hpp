// Spares a caller the lines of a run's `output` that an earlier reply has shown it.
#pragma once

#include <string>

#include "store/run_folder.hpp"

namespace palms::client {

// Read as a call begins, so that calls which wait side by side each tell all.
std::string seen_lines(const store::RunFolder& folder, const std::string& caller);

// With "…" in their place; empty when no line is new.
std::string without_lines(const std::string& output, const std::string& seen_lines);

// Should this fail, the lines are only shown again.
void mark_lines_seen(const store::RunFolder& folder, const std::string& caller,
                     const std::string& output);

}  // namespace palms::client
