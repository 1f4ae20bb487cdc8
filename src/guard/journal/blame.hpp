// Decides which runs a lost edit counts against, and how sure that is. Pure.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "guard/journal/edited_hunks.hpp"
#include "shell/script.hpp"
#include "task/contract.hpp"
#include "task/record.hpp"

namespace palms::guard {

// A file's times come from a clock that may lag by this much.
constexpr Millis file_clock_tick{10};

struct Period {
  WallTime from;
  WallTime to = WallTime::max();  // while it lasts
};

struct RunSpan {
  std::string run_id;
  std::string workspace;
  std::optional<Period> at_work;  // empty until its command has started
  task::GuardMode mode = task::GuardMode::Journal;
  bool until_stopped = false;
  bool may_write = true;
};

struct Blame {
  task::Conflict::Kind kind = task::Conflict::Kind::Suspected;
  std::vector<std::string> run_ids;
  bool servers = false;
  bool names_file = false;  // as one of the runs does in its command; blame_for cannot tell
};

// `write` is when the losing version was written, and `shell_calls` are those that may write files.
// Nothing tells who wrote, so each run that could have is named; servers and watchers only when no
// other run could have, and only for `overwritten`.
std::optional<Blame> blame_for(const Edit& edit, Period write, std::span<const RunSpan> runs,
                               std::span<const Period> shell_calls);

// False only for a script of well-known commands that read, print or wait.
bool may_write_files(const std::vector<shell::SimpleCommand>& script);

}  // namespace palms::guard
