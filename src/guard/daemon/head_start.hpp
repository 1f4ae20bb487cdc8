// Git needs tens of milliseconds to say what a workspace holds, and an edit can come sooner. So
// the files nearest the top are copied first, before it is known which of them need a copy.
#pragma once

#include <string>
#include <vector>

#include "guard/daemon/protocol.hpp"
#include "guard/workspace/user_file.hpp"

namespace palms::guard::daemon {

struct EarlyCopy {
  std::string path;  // relative to the root
  Snapshot snapshot;
};

// A few hundred files at most, in memory, each unchanged since before `start`.
std::vector<EarlyCopy> take_head_start(const std::string& root, FileTime start);

}  // namespace palms::guard::daemon
