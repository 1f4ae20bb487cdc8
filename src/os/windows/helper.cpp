#include "os/helper.hpp"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "os/stream.hpp"
#include "os/windows/create_process.hpp"
#include "os/windows/job.hpp"
#include "os/windows/process_handle.hpp"

namespace palms::os {
namespace {

constexpr std::size_t most_helper_error_bytes = 2048;

struct HelperPipes {
  Result<Pipe> input = Pipe::make(Pipe::Use::WeWrite);
  Result<Pipe> output = Pipe::make(Pipe::Use::WeRead);
  Result<Pipe> errors = Pipe::make(Pipe::Use::WeRead);
};

// The failure's message goes after the helper's name.
Result<HelperResult> converse(const KernelHandle& process, HelperPipes pipes,
                              const HelperOptions& options) {
  pipes.input->read_end.close();
  pipes.output->write_end.close();
  pipes.errors->write_end.close();
  HelperResult result;
  std::optional<Error> trouble;
  bool exited = false;
  Loop loop;
  std::optional<Stream> input(std::in_place, loop, std::move(pipes.input->write_end));
  Stream output(loop, std::move(pipes.output->read_end));
  Stream errors(loop, std::move(pipes.errors->read_end));
  input->on_flushed([&] { input.reset(); });
  if (!options.input.empty()) input->write(std::string(options.input));
  if (input->queued() == 0) input.reset();
  output.read(
      [&](std::string_view piece) {
        if (options.on_output) return options.on_output(piece);
        if (result.output.append(piece).size() > options.max_output_bytes)
          trouble = {Errc::BadInput,
                     fmt::format("printed over {} bytes", options.max_output_bytes)};
      },
      [] {});
  errors.read(
      [&](std::string_view piece) {
        result.errors += piece.substr(0, most_helper_error_bytes - result.errors.size());
      },
      [] {});
  const HandleWatch exit(loop, process.get(), [&] { exited = true; });
  Timer limit(loop);
  limit.start(options.timeout, [&] {
    trouble = {Errc::Internal,
               fmt::format("did not end within {}", describe_duration(options.timeout))};
  });
  loop.run_until([&] { return exited || trouble; });
  output.drain();
  errors.drain();
  if (trouble) return fail(*trouble);
  result.code = exit_code_of(process);
  return result;
}

}  // namespace

Result<HelperResult> run_helper(const std::vector<std::string>& arguments,
                                const Environment& environment, const std::string& folder,
                                const HelperOptions& options) {
  HelperPipes pipes;
  for (const auto* pipe : {&pipes.input, &pipes.output, &pipes.errors}) PALMS_TRY(*pipe);
  const auto job = make_job({});
  PALMS_TRY(job);
  const auto helper = start_command({arguments, environment, folder, &pipes.input->read_end,
                                     &pipes.output->write_end, &pipes.errors->write_end},
                                    CREATE_SUSPENDED | CREATE_NO_WINDOW);
  PALMS_TRY(helper);
  AssignProcessToJobObject(job->get(), helper->process.get());
  ResumeThread(helper->thread.get());
  auto result = converse(helper->process, std::move(pipes), options);
  if (result) return result;
  TerminateProcess(helper->process.get(), code_when_forced);
  TerminateJobObject(job->get(), code_when_forced);
  return fail(result.error().code, fmt::format("{} {}", arguments.front(), result.error().message));
}

}  // namespace palms::os
