// Pipes that a shell can open by path, so that it need not hold a descriptor for them.
#pragma once

#include <string>

#include "base/result.hpp"
#include "base/time.hpp"
#include "os/file.hpp"

namespace palms::os {

// Whether this system has them. Without them the other functions fail, or return false.
bool has_named_pipes();

// Makes one in place of any file there, and opens both ends as one, so that it never reaches its
// end.
Result<File> make_named_pipe(const std::string& path);

// Opens one end, which then blocks. Writing fails at once where nobody has the pipe open.
enum class PipeEnd { Read, Write };
Result<File> open_named_pipe(const std::string& path, PipeEnd end);

// Whether a read would return at once, by the end of that time.
bool becomes_readable(const File& pipe, Millis limit);

// Fills a pipe through its reading end, so that a writer's next write waits. Returns whether every
// writer has then closed it within that time. Only Linux can do this.
bool closes_without_writing(const File& pipe, Millis limit);

}  // namespace palms::os
