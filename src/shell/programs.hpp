// What well-known commands do with their input, and what their exit codes mean.
#pragma once

#include "shell/steps.hpp"
#include "shell/syntax.hpp"

namespace palms::shell {

struct Traits {
  Stage stage;               // with any `answer` that it can give
  bool builtin = false;      // so quick that watching it would slow a loop down
  bool quits_early = false;  // it may leave its input unread, as head does
  bool selects = false;      // it reads all of its input, and prints only what was in it
  bool is_tail = false;      // it prints the end of its input, once that has come
};

// For a simple command or a test. One that is not known is work.
Traits traits_of(const Command& command);

// The name that the shell looks up, or nothing.
std::string_view name_of(const Command& command);

// Whether its status can be that of a plain "no", as after `[ -f x ] && echo yes`.
bool ends_in_question(const Command& command);
// As in `make || exit 1`, which deals with no failure.
bool gives_up(const Command& command);
// exit 0, return 0
bool accepts(const Command& command);
// Whether the text has $_ in it.
bool reads_last_argument(std::string_view text);

}  // namespace palms::shell
