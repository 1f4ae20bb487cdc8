// The Keeper's dealings with the command's process.
#include <utility>

#include "base/json.hpp"
#include "keeper/keeper.hpp"
#include "output/masker.hpp"
#include "runner/local/command.hpp"

namespace palms::keeper {

void Keeper::start_command(const Result<>& staged) {
  if (!staged)
    return apply(task::event::NotStarted{task::Status::StartError, staged.error().message});
  readiness_.before_start();
  auto program = runner::program_for(launch_);
  std::vector<os::File> childs_ends;
  const auto on_forked = [this](os::ProcessId child) {
    await_permit();
    started_at_ = os::wall_now();
    started_ = os::awake_now();
    events_.started({child, os::pid_scope(), *started_at_});
    killer_.set_child(child);
  };
  const auto child = connect_streams(program, childs_ends).and_then([&] {
    return tree_.start(program, on_forked, [this](const os::Exit& exit) { on_exit(exit); });
  });
  childs_ends.clear();
  if (terminal_) terminal_->release_command_side();
  inherited_.input.close();
  if (!child) {
    program_missing_ = child.error().code == Errc::NotFound;
    return apply(task::event::NotStarted{task::Status::StartError,
                                         output::mask(child.error().message, secrets_)});
  }
  criteria_.start_clocks();
  readiness_.start_probes();
  prompts_.on_output();
  apply(task::event::Started{});
  // Counting takes the kernel a while, and the shortest commands are spared that.
  soon_after_start_.start(Millis(5),
                          [this] { memory_kills_at_start_ = os::out_of_memory_kills(); });
}

// Pipes, so that `>/dev/stdout` works and cannot cut the log short. One for both streams keeps
// their order.
Result<> Keeper::connect_streams(os::Program& program, std::vector<os::File>& childs_ends) {
  if (launch_.contract.interactive == task::Interactive::Pty) return connect_terminal(program);
  childs_ends.reserve(3);  // `program` points into it
  const auto add_output = [&](bool errors) -> Result<const os::File*> {
    auto pipe = os::Pipe::make(os::Pipe::Use::WeRead);
    if (!pipe) return fail(pipe.error());
    capture_.add(std::move(pipe->read_end), errors,
                 std::move(errors ? inherited_.errors : inherited_.output));
    return &childs_ends.emplace_back(std::move(pipe->write_end));
  };
  const auto output = add_output(false);
  const auto errors =
      launch_.passthrough == protocol::Passthrough::TwoStreams ? add_output(true) : output;
  if (!output || !errors) return fail(output ? errors.error() : output.error());
  program.output = *output;
  program.errors = *errors;

  auto& contract = launch_.contract;
  // Many watchers quit when their input ends.
  const bool stays_open =
      contract.exit_criteria.until_stopped || contract.interactive == task::Interactive::Pipe;
  if (inherited_.input) {
    program.input = &inherited_.input;
  } else if (stays_open || !contract.stdin_text.empty()) {
    auto pipe = os::Pipe::make(os::Pipe::Use::WeWrite);
    if (!pipe) return fail(pipe.error());
    program.input = &childs_ends.emplace_back(std::move(pipe->read_end));
    input_.open(std::move(pipe->write_end), false);
    input_.write(std::exchange(contract.stdin_text, {}));
    if (!stays_open) input_.end();
  }
  return {};
}

Result<> Keeper::connect_terminal(os::Program& program) {
  auto opened = os::Pty::open({.columns = 120, .rows = 40});
  if (!opened) return fail(opened.error());
  terminal_ = std::move(*opened);
  program.terminal = terminal_.get();
  capture_.add(terminal_->take_output(), false);
  input_.open(terminal_->take_input(), true);
  input_.write(std::exchange(launch_.contract.stdin_text, {}));
  return {};
}

void Keeper::on_output(std::string_view raw, bool errors) {
  for (const auto wish : {&Peer::wants_output, &Peer::attached}) {
    if (peers_.any(wish)) peers_.tell(wish, {{"op", "output"}, {"bytes", raw}, {"errors", errors}});
  }
  on_flow();
  progress_.on_output();
  prompts_.on_output();
  notifier_.on_output();
  readiness_.on_output();
  criteria_.on_output();  // last, since it may end the run
}

void Keeper::on_exit(const os::Exit& exit) {
  exited_ = os::awake_now();
  readiness_.on_exit();
  apply(task::event::Exited{{exit.code, exit.signal, exit.crash}, *exited_});
}

}  // namespace palms::keeper
