#include "runner/local/helper_command.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "os/shell.hpp"
#include "runner/local/command.hpp"

namespace palms::keeper {
namespace {

constexpr std::size_t most_helper_output = std::size_t{16} << 10;

}  // namespace

void HelperCommand::run(const std::string& script, Millis limit, OnDone on_done) {
  on_done_ = std::move(on_done);
  printed_.clear();
  auto pipe = os::Pipe::make(os::Pipe::Use::WeRead);
  if (!pipe) return conclude(pipe.error().message);
  auto program = runner::program_for(launch_);
  program.arguments = os::shell_arguments(launch_.contract.shell, launch_.contract.login, script,
                                          program.environment);
  program.output = program.errors = &pipe->write_end;
  const auto started = tree_.start(
      program, [](os::ProcessId) {},
      [this, round = round_](const os::Exit& exit) {
        if (round != round_) return;
        output_->drain();
        conclude(exit.code == 0 ? "" : fmt::format("it exited with code {}", exit.code));
      });
  if (!started) return conclude(started.error().message);
  process_ = *started;
  output_.emplace(loop_, std::move(pipe->read_end));
  output_->read(
      [this](std::string_view bytes) {
        if (printed_.size() < most_helper_output) printed_.append(bytes);
      },
      [] {});
  limit_.start(limit, [this, limit] {
    conclude(fmt::format("it did not end within {}", describe_duration(limit)));
  });
}

void HelperCommand::abandon() {
  ++round_;
  limit_.stop();
  if (process_) tree_.signal_group(*std::exchange(process_, std::nullopt), "SIGKILL");
}

void HelperCommand::conclude(std::string trouble) {
  abandon();
  if (!trouble.empty() && !trim(printed_).empty()) trouble.append(": ").append(printed_);
  std::exchange(on_done_, nullptr)(trouble);
}

}  // namespace palms::keeper
