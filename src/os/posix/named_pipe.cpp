#include "os/named_pipe.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "os/error.hpp"

namespace palms::os {

bool has_named_pipes() {
  return true;
}

Result<File> make_named_pipe(const std::string& path) {
  const auto make = [&] { return mkfifo(path.c_str(), 0600) == 0; };
  if (!make() && (errno != EEXIST || unlink(path.c_str()) != 0 || !make()))
    return system_failure(errno, "make the pipe", path);
  File pipe(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!pipe) return system_failure(errno, "open", path);
  return pipe;
}

Result<File> open_named_pipe(const std::string& path, PipeEnd end) {
  File pipe(
      open(path.c_str(), (end == PipeEnd::Read ? O_RDONLY : O_WRONLY) | O_NONBLOCK | O_CLOEXEC));
  if (!pipe || fcntl(pipe.descriptor(), F_SETFL, 0) != 0)
    return system_failure(errno, "open", path);
  return pipe;
}

bool becomes_readable(const File& pipe, Millis limit) {
  pollfd watched{pipe.descriptor(), POLLIN};
  return poll(&watched, 1, static_cast<int>(limit.count())) > 0;
}

bool closes_without_writing(const File& pipe, Millis limit) {
  {
    const auto path = "/proc/self/fd/" + std::to_string(pipe.descriptor());
    const File other_end(open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
    if (!other_end) return false;
    const std::string block(PIPE_BUF, '\0');
    while (write(other_end.descriptor(), block.data(), block.size()) > 0) {
    }
  }
  pollfd watched{pipe.descriptor(), 0};  // a hang-up is reported unasked
  return poll(&watched, 1, static_cast<int>(limit.count())) > 0;
}

}  // namespace palms::os
