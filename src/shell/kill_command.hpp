// Tells from its text whether a script kills processes, and how it names them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace palms::shell {

struct KillTarget {
  enum class Kind {
    Pid,
    Group,
    Parent,
    Session,
    Port,
    PidFile,
    Name,         // an RE2 pattern for the process's name
    CommandLine,  // one for its arguments, with spaces between
  };

  Kind kind = Kind::Pid;
  std::string text;
  std::vector<std::string> folders;  // for a file: the arguments of each `cd` before it

  bool operator==(const KillTarget&) const = default;
};

struct Kills {
  // As "SIGTERM", as a number, or "TASKKILL" for `taskkill /F`. Empty when it kills nothing.
  std::vector<std::string> signals;
  std::vector<KillTarget> targets;
  bool unknown = false;     // it also computes pids in a way that is not understood
  bool come_first = false;  // only the search for pids is done before the first kill
};

// Also behind sudo, xargs, sh -c and the like. `kill -0`, `kill -l` and a mention kill nothing.
// The script's own jobs are no targets.
Kills kills_in(std::string_view script);
bool runs_kill(std::string_view script);

}  // namespace palms::shell
