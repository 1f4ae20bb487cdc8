// The table of verbs. To add one, define `Verb NAME_verb()` in verbs/NAME.cpp and list it here.
#pragma once

#include <span>
#include <string_view>

#include "cli/arguments.hpp"
#include "cli/syntax.hpp"

// In the order of `palms --help`, whose headings are in help.cpp.
// clang-format off
#define PALMS_VERBS(X) \
  X(run)               \
  X(start)             \
  X(wait)              \
  X(stop)              \
  X(restart)           \
  X(send)              \
  X(attach)            \
  X(list)              \
  X(show)              \
  X(log)               \
  X(top)               \
  X(events)            \
  X(up)                \
  X(down)              \
  X(tasks)             \
  X(setup)             \
  X(doctor)            \
  X(mcp)               \
  X(hook)              \
  X(resolve)           \
  X(history)           \
  X(daemon)            \
  X(clean)
// clang-format on

namespace palms::cli {

// Exit codes that belong to no run.
constexpr int exit_still_running = 75;
constexpr int exit_fault = 125;
constexpr int exit_reader_gone = 141;  // as a shell shows SIGPIPE

struct Verb {
  std::string_view name;
  std::string_view summary;
  Syntax (*syntax)();
  // Returns the exit code. An error is printed for it, and exits with exit_fault.
  Result<int> (*perform)(const Arguments&);
};

#define PALMS_DECLARE_VERB(name) Verb name##_verb();
PALMS_VERBS(PALMS_DECLARE_VERB)
#undef PALMS_DECLARE_VERB

std::span<const Verb> all_verbs();

// The verb's own syntax, with --json and --help.
Syntax syntax_of(const Verb& verb);

}  // namespace palms::cli
