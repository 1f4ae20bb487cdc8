#include "os/exit_watch.hpp"

#include <optional>
#include <utility>

#include "os/windows/process_handle.hpp"

namespace palms::os {

struct ExitWatch::Parts {
  KernelHandle process;
  std::optional<HandleWatch> watch;
};

ExitWatch::ExitWatch() : parts_(std::make_unique<Parts>()) {}

ExitWatch::~ExitWatch() = default;

Result<std::unique_ptr<ExitWatch>> ExitWatch::start(Loop& loop, ProcessId id,
                                                    std::function<void()> on_exit) {
  std::unique_ptr<ExitWatch> made(new ExitWatch());
  auto& parts = *made->parts_;
  parts.process = open_process(id);
  if (!parts.process) return fail(Errc::NotFound, "the process has ended");
  parts.watch.emplace(loop, parts.process.get(), std::move(on_exit));
  return made;
}

}  // namespace palms::os
