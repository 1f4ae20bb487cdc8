#include "runner/slurm/command_call.hpp"

#include <fmt/format.h>

#include <utility>

#include "os/path.hpp"
#include "runner/slurm/commands.hpp"

namespace palms::runner::slurm {
namespace {

constexpr std::size_t most_call_output_bytes = std::size_t{64} << 20;
constexpr std::size_t most_call_error_bytes = 4096;

}  // namespace

CommandCall::CommandCall(os::Loop& loop, os::ProcessTree& tree, os::Program command, Millis limit,
                         OnDone on_done)
    : tree_(tree), command_(std::move(command)), on_done_(std::move(on_done)), timer_(loop) {
  const auto started = start(loop);
  const auto error =
      started ? Error{Errc::Internal,
                      fmt::format("{} timed out after {}", os::file_name_of(command_.arguments[0]),
                                  describe_duration(limit))}
              : started.error();
  timer_.start(started ? limit : Millis(0), [this, error] { conclude(fail(error)); });
}

Result<> CommandCall::start(os::Loop& loop) {
  auto output = os::Pipe::make(os::Pipe::Use::WeRead);
  auto errors = os::Pipe::make(os::Pipe::Use::WeRead);
  PALMS_TRY(output);
  PALMS_TRY(errors);
  auto program = command_;
  program.output = &output->write_end;
  program.errors = &errors->write_end;
  auto process = std::make_shared<os::ProcessId>();
  PALMS_TRY(tree_.start(
      program, [&](os::ProcessId id) { *process = id; },
      [this, wanted = std::weak_ptr(process)](const os::Exit& exit) {
        if (wanted.expired()) return;
        output_->drain();
        errors_->drain();
        printed_.code = exit.code;
        if (printed_.output.size() < most_call_output_bytes) return conclude(printed_);
        conclude(fail(Errc::Internal, command_.arguments[0] + " printed too much"));
      }));
  process_ = std::move(process);
  const auto into = [](std::string& text, std::size_t max_bytes) {
    return [&text, max_bytes](std::string_view bytes) {
      text.append(bytes.substr(0, max_bytes - text.size()));
    };
  };
  output_.emplace(loop, std::move(output->read_end))
      .read(into(printed_.output, most_call_output_bytes), [] {});
  errors_.emplace(loop, std::move(errors->read_end))
      .read(into(printed_.errors, most_call_error_bytes), [] {});
  return {};
}

void CommandCall::kill() {
  timer_.stop();
  if (const auto process = std::exchange(process_, nullptr))
    tree_.signal_group(*process, "SIGKILL");
}

void CommandCall::conclude(Result<os::HelperResult> result) {
  kill();
  const auto errors = std::move(printed_.errors);
  std::exchange(on_done_, nullptr)(output_of(command_, std::move(result)), errors);
}

}  // namespace palms::runner::slurm
