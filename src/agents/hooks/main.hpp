// `palms hook CLIENT`. On any fault of its own it exits 0, with no output, within 2 s.
#pragma once

#include <span>
#include <string>

namespace palms::agents::hooks {

// `words` are what follows "hook". Returns the exit code.
int run_hook(std::span<const std::string> words) noexcept;

}  // namespace palms::agents::hooks
