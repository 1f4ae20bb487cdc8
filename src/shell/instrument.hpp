// Adds probes to a bash or zsh script, so that it reports the exit codes of its steps.
//
// A DEBUG trap would need no parser, but it runs before every command, which makes a loop several
// times slower, and it cannot tell `bad || true` from `bad; true`.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shell/steps.hpp"
#include "shell/syntax.hpp"

namespace palms::shell {

struct Instrumented {
  std::string script;
  std::vector<Step> steps;     // none: the shell's exit code says all, and the script is unchanged
  bool copies_output = false;  // what goes into a closing tail is copied to the log
};

// Nothing where the script is not understood, or would notice the probes.
std::optional<Instrumented> instrument(std::string_view script, Dialect dialect);

// The same for the command inside an agent client's wrapper, `… && eval COMMAND && pwd`. A call
// without that wrapper is the command itself.
std::optional<Instrumented> instrument_wrapped(std::string_view wrapper, Dialect dialect);

}  // namespace palms::shell
