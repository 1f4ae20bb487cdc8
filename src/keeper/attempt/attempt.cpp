#include "keeper/attempt/attempt.hpp"

#include <utility>

#include "base/json.hpp"
#include "os/system.hpp"
#include "output/masker.hpp"

namespace palms::keeper {

Attempt::Attempt(const RunContext& run, task::Contract contract, Handlers handlers)
    : run_(run),
      contract_(std::move(contract)),
      handlers_(std::move(handlers)),
      streams_(run),
      criteria_(run, contract_,
                [this](task::Status status, std::string_view by, std::string_view reason) {
                  if (!exited_) handlers_.ask_stop(status, by, reason);
                }),
      prompts_(run.loop, run.runner, streams_, run.capture.digest(), run.notices,
               run.launch.contract.interactive != task::Interactive::No),
      readiness_(run, contract_,
                 {.on_ready = [this] { handlers_.on_event(task::event::BecameReady{}); },
                  .on_unready = [this] { handlers_.on_event(task::event::BecameUnready{}); },
                  .on_never_ready = handlers_.on_never_ready}),
      errors_(run),
      memory_(run,
              [this](const std::string& reason) {
                handlers_.ask_stop(task::Status::OutOfMemory, "max_memory_bytes", reason);
              }),
      watch_mode_(run) {}

void Attempt::start(CallerStreams caller) {
  caller_ = std::move(caller);
  readiness_.before_start([this] { start_command(); });
}

void Attempt::start_command() {
  const auto started = streams_.connect(std::move(caller_), [&](const runner::Streams& streams) {
    auto handlers = runner_handlers();
    add_job_handlers(handlers);
    return run_.runner.start(contract_, streams, std::move(handlers));
  });
  if (!started) {
    program_missing_ = started.error().code == Errc::NotFound;
    return handlers_.on_event(task::event::NotStarted{
        task::Status::StartError, output::mask(started.error().message, run_.secrets)});
  }
  if (contract_.slurm) return handlers_.on_event(task::event::Started{});
  criteria_.start_clocks();
  memory_.start();
  readiness_.start_probes();
  prompts_.on_output();
  handlers_.on_event(task::event::Started{});
}

runner::Runner::Handlers Attempt::runner_handlers() {
  const auto on_forked = [this](os::ProcessId child) {
    started_at_ = os::wall_now();
    started_ = run_.loop.now();
    handlers_.on_forked(child, *started_at_);
  };
  const auto on_exit = [this](const task::Exit& exit) {
    exited_ = run_.loop.now();
    readiness_.on_exit();
    handlers_.on_event(task::event::Exited{exit, *exited_});
  };
  return {.on_forked = on_forked,
          .on_exit = on_exit,
          .before_ending_leftovers = [this] { criteria_.close_matches(); },
          .on_stuck = handlers_.on_stuck,
          .on_gone = [this] { handlers_.on_event(task::event::TreeGone{}); },
          .on_copy = [this](std::string_view raw) { run_.capture.take_copy(raw); },
          .end_input =
              [this] {
                if (!streams_.has_terminal()) streams_.close_input();
              }};
}

// A job's clocks run only while it does.
void Attempt::add_job_handlers(runner::Runner::Handlers& handlers) {
  handlers.on_job_changed = handlers_.on_job_changed;
  handlers.on_job_started = [this] {
    if (watching_) criteria_.start_clocks();
    handlers_.on_job_started();
  };
  handlers.on_job_requeued = [this] {
    criteria_.stop_clocks();
    readiness_.await_pattern_again();
  };
  handlers.on_job_output = [this](std::string_view raw) { run_.capture.take_fetched(raw); };
  handlers.on_job_end = [this](const task::JobEnd& end) {
    exited_ = run_.loop.now();
    readiness_.on_exit();
    handlers_.on_event(task::event::JobEnded{end, *exited_});
  };
}

void Attempt::stop(task::Status status) {
  using enum runner::StopManner;
  stop_watching();
  if (status != task::Status::Timeout)
    return run_.runner.stop(status == task::Status::OutOfMemory ? Forced : Polite);
  at_deadline_ = run_.runner.process_states();
  run_.runner.stop(AfterTraceback);
}

void Attempt::clean_up() {
  stop_watching();
  run_.runner.clean_up();
}

void Attempt::stop_watching() {
  watching_ = false;
  criteria_.stop_clocks();
  readiness_.stop();
  errors_.stop();
  memory_.stop();
  watch_mode_.stop();
}

void Attempt::close() {
  stop_watching();
  streams_.close_input();
  prompts_.on_answer();
}

void Attempt::on_output(std::string_view raw) {
  watch_mode_.on_output(raw);
  prompts_.on_output();
  readiness_.on_output();
  errors_.on_output();
  criteria_.on_output();  // last, since it may end the run
}

std::string Attempt::take_input(const protocol::request::Input& input) {
  if (!streams_.input_is_open()) return "its input has been closed";
  if (streams_.unread_input_bytes() > max_request_bytes)
    return "it has not read the 8 MiB that it was sent before";
  streams_.write_input(input.bytes);
  if (input.eof) streams_.end_input();
  input.typing ? prompts_.on_typing() : prompts_.on_answer();
  return {};
}

}  // namespace palms::keeper
