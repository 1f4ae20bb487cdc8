#include "runner/local/helper_command.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"

namespace palms::runner {
namespace {

constexpr std::size_t most_helper_output = std::size_t{16} << 10;

}  // namespace

HelperCommand::HelperCommand(os::Loop& loop, os::ProcessTree& tree, os::Program program,
                             Millis limit, OnDone on_done)
    : tree_(tree), on_done_(std::move(on_done)), timer_(loop) {
  const auto started = start(loop, std::move(program));
  const auto trouble = started ? fmt::format("it did not end within {}", describe_duration(limit))
                               : started.error().message;
  timer_.start(started ? limit : Millis(0), [this, trouble] { conclude(trouble); });
}

Result<> HelperCommand::start(os::Loop& loop, os::Program program) {
  auto pipe = os::Pipe::make(os::Pipe::Use::WeRead);
  PALMS_TRY(pipe);
  program.output = program.errors = &pipe->write_end;
  auto process = std::make_shared<os::ProcessId>();
  PALMS_TRY(tree_.start(
      program, [&](os::ProcessId id) { *process = id; },
      [this, wanted = std::weak_ptr(process)](const os::Exit& exit) {
        if (wanted.expired()) return;
        output_->drain();
        conclude(exit.code == 0 ? "" : fmt::format("it exited with code {}", exit.code));
      }));
  process_ = std::move(process);
  output_.emplace(loop, std::move(pipe->read_end));
  output_->read(
      [this](std::string_view bytes) {
        if (printed_.size() < most_helper_output) printed_.append(bytes);
      },
      [] {});
  return {};
}

void HelperCommand::kill() {
  timer_.stop();
  if (const auto process = std::exchange(process_, nullptr))
    tree_.signal_group(*process, "SIGKILL");
}

void HelperCommand::conclude(std::string trouble) {
  kill();
  if (!trouble.empty() && !trim(printed_).empty()) trouble.append(": ").append(printed_);
  std::exchange(on_done_, nullptr)(trouble);
}

}  // namespace palms::runner
