#include "os/exit_watch.hpp"

#include <sys/event.h>

#include <array>
#include <cerrno>
#include <utility>

#include "os/error.hpp"
#include "os/kernel_darwin.hpp"

namespace palms::os {

ProcessEvents::ProcessEvents(Loop& loop, std::function<void(std::uint32_t)> on_events)
    : queue_(kqueue()), error_(queue_ ? 0 : errno), on_events_(std::move(on_events)) {
  if (queue_) readable_.emplace(loop, queue_.descriptor(), [this] { deliver(); });
}

int ProcessEvents::watch(std::int64_t pid, std::uint32_t notes) const {
  if (!queue_) return error_;
  struct kevent change{};
  EV_SET(&change, static_cast<uintptr_t>(pid), EVFILT_PROC, EV_ADD | EV_CLEAR, notes, 0, nullptr);
  return kevent(queue_.descriptor(), &change, 1, nullptr, 0, nullptr) == 0 ? 0 : errno;
}

void ProcessEvents::deliver() const {
  std::array<struct kevent, 256> events{};
  const timespec at_once{};
  const int count = kevent(queue_.descriptor(), nullptr, 0, events.data(), events.size(), &at_once);
  std::uint32_t notes = 0;
  for (int i = 0; i < count; ++i) notes |= events.at(i).fflags;
  if (notes == 0) return;
  const auto tell = on_events_;
  tell(notes);
}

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
