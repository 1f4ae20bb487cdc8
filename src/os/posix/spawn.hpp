// Forks and executes one child. For use inside os/, on POSIX systems.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "os/process_tree.hpp"

namespace palms::os {

// Its PATH, or the usual folders when it has none.
std::string search_path_in(const Environment& environment);

// The child waits until `on_forked` has returned. After a failure it has been waited for.
Result<pid_t> spawn(const Program& program, const std::function<void(pid_t)>& on_forked);

}  // namespace palms::os
