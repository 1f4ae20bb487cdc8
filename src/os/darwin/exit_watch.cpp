#include "os/exit_watch.hpp"

#include <sys/event.h>

#include <cerrno>
#include <optional>
#include <utility>

#include "os/darwin/process_events.hpp"
#include "os/error.hpp"

namespace palms::os {

struct ExitWatch::Parts {
  std::optional<ProcessEvents> events;
};

ExitWatch::ExitWatch() : parts_(std::make_unique<Parts>()) {}
ExitWatch::~ExitWatch() = default;

Result<std::unique_ptr<ExitWatch>> ExitWatch::start(Loop& loop, ProcessId id,
                                                    std::function<void()> on_exit) {
  std::unique_ptr<ExitWatch> self(new ExitWatch());
  const auto& events = self->parts_->events.emplace(
      loop, [tell = std::move(on_exit)](std::uint32_t /*notes*/) { tell(); });
  const int error = events.watch(id.pid, NOTE_EXIT);
  // Checked second, so that the watch cannot be on a later holder of the pid.
  if (error == ESRCH || !is_running(id)) return fail(Errc::NotFound, "the process has ended");
  if (error != 0) return system_failure(error, "watch a process");
  return self;
}

}  // namespace palms::os
