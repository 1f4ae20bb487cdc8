#include "os/exit_watch.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <utility>

#include "os/error.hpp"
#include "os/file.hpp"
#include "os/posix/unix.hpp"

namespace palms::os {

struct ExitWatch::Parts {
  File process;
  std::function<void()> on_exit;
  std::optional<ReadWatch> watch;
};

ExitWatch::ExitWatch() : parts_(std::make_unique<Parts>()) {}
ExitWatch::~ExitWatch() = default;

Result<std::unique_ptr<ExitWatch>> ExitWatch::start(Loop& loop, ProcessId id,
                                                    std::function<void()> on_exit) {
  File process(static_cast<int>(syscall(SYS_pidfd_open, static_cast<pid_t>(id.pid), 0)));
  const int error = errno;
  // Checked second, so that the descriptor cannot be that of a later holder of the pid.
  if (!is_running(id)) return fail(Errc::NotFound, "the process has ended");
  if (!process) return system_failure(error, "watch a process");
  std::unique_ptr<ExitWatch> self(new ExitWatch());
  auto& parts = *self->parts_;
  parts.process = std::move(process);
  parts.on_exit = std::move(on_exit);
  parts.watch.emplace(loop, parts.process.descriptor(), [&parts] {
    const auto tell = std::move(parts.on_exit);
    parts.watch.reset();
    tell();
  });
  return self;
}

}  // namespace palms::os
