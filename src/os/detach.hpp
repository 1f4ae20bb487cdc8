// Starts this program afresh, cut loose from whoever started it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "os/file.hpp"
#include "os/system.hpp"

namespace palms::os {

// The new process has its own session, is no child of this one, and has no standard streams. It
// keeps the limits and umask, and the environment unless it is given one. Of all open files it gets
// only `passed`; a closed one among them stays closed.
Result<> start_detached(const std::vector<std::string>& arguments,
                        const std::vector<const File*>& passed,
                        const Environment* environment = nullptr);

// In the new process: the file at that place in `passed`. Take each once, before opening any other.
File take_passed(std::size_t index);

// Lets this process open many files at once, and returns how many. What it starts
// still gets the limit that it started with. Call it before any thread is started.
std::size_t raise_open_file_limit();

}  // namespace palms::os
