// What PowerShell's cmdlets do to files and processes, in the words of POSIX commands.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace palms::shell {

// One word of PowerShell, without its quotes. `a, b` is one word of two items.
using Items = std::vector<std::string>;

// A command that is no known cmdlet keeps its words. None come back for one that does nothing.
std::vector<std::string> posix_words_for(std::span<const Items> command);

// With "/" between its parts, and with the usual variables at its start as POSIX has them.
std::string posix_path_for(std::string path);

}  // namespace palms::shell
