#include "os/darwin/process_events.hpp"

#include <sys/event.h>

#include <array>
#include <cerrno>
#include <utility>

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

}  // namespace palms::os
