// The shell text that PALMS adds to a script to learn its steps' exit codes.
//
// None of it prints, adds a line, sets a trap, or leaves a descriptor open. It keeps $? and $_,
// does not trigger `set -e` or an ERR trap, and does not show under `set -x`. It suits bash 3.2.
//
// It reports in lines of words:
//   ended STEP STATUS CODE…    a pipeline's status, and the code of each stage
//   began STEP STATUS          for a step that may be the last thing that its shell does
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "shell/syntax.hpp"

namespace palms::shell::probe {

// Carries the definitions, which keeps them off the command line. Commands do not inherit it.
constexpr std::string_view variable = "__palms";

// `reports` is the path of a named pipe. `program` with `helper_arguments` starts the pipe helper.
std::string definitions(Dialect dialect, const std::string& reports, const std::string& program,
                        const std::string& helper_arguments);

// Writes the calls of those definitions for one script.
class Calls {
 public:
  Calls(Dialect dialect, bool reads_last_argument);

  // zsh empties $_ on entering a group. A script that reads it gets calls without one, which then
  // show under `set -x`.
  bool avoids_groups() const { return avoids_groups_; }

  std::string load() const;
  // `joint` follows it: "; ", " && " or " || ".
  std::string began(std::size_t step, std::string_view joint) const;
  std::string ended(std::size_t step) const;
  // A stage that passes its input on, and copies it to the log.
  static std::string copy();
  // After a reader that may have left its input unread: finds out whether the writer had finished.
  std::string drain(std::size_t step, std::size_t stage) const;
  // After ended(): a pipeline that ends as the step's did, for a script that reads PIPESTATUS.
  // `added` is the place of a copy() among its stages.
  std::string repeat_codes(std::size_t stages, std::optional<std::size_t> added) const;

 private:
  std::string untraced(const std::string& commands) const;
  std::string harmless(const std::string& call) const;

  Dialect dialect_;
  bool reads_last_argument_;
  bool avoids_groups_;
};

}  // namespace palms::shell::probe
