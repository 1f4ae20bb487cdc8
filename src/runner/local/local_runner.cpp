#include "runner/local/local_runner.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/text.hpp"
#include "os/process_state.hpp"
#include "os/shell.hpp"
#include "output/masker.hpp"
#include "runner/local/command.hpp"
#include "runner/local/hang_report.hpp"
#include "runner/local/helper_command.hpp"
#include "store/kept_processes.hpp"

namespace palms::runner {

LocalRunner::LocalRunner(os::Loop& loop, const protocol::Launch& launch)
    : loop_(loop),
      launch_(launch),
      secrets_(store::secrets_of(launch.contract, launch.secrets)),
      tree_(loop,
            [this] {
              if (command_) command_->killer->look_again();
            }),
      soon_after_start_(loop) {}

Result<> LocalRunner::start(const task::Contract& contract, const Streams& streams,
                            Handlers handlers) {
  command_ = std::make_unique<Command>();
  command_->contract = contract;
  command_->end_input = handlers.end_input;
  command_->killer.emplace(
      loop_, tree_, command_->contract,
      ProcessClassifier(launch_.home, launch_.shared_helpers, secrets_),
      TreeKiller::Handlers{handlers.on_gone, handlers.on_stuck, handlers.before_ending_leftovers,
                           std::bind_front(&LocalRunner::store_kept, this)});
  auto program = program_for(launch_, contract);
  const auto script_file =
      command_->script.emplace(loop_, launch_, handlers.on_copy).prepare(contract, program);
  PALMS_TRY(script_file);
  if (*script_file) program.extra = &*script_file;
  program.input = streams.input;
  program.output = streams.output;
  program.errors = streams.errors;
  program.terminal = streams.terminal;
  const auto on_forked = [&](os::ProcessId child) {
    command_->killer->set_child(
        child, streams.input != nullptr
                   ? os::pipe_of(os::own_process().id.pid, streams.input->descriptor())
                   : 0);
    os::prefer_as_memory_victim(child);
    handlers.on_forked(child);
  };
  const auto on_exit = [this, tell = std::move(handlers.on_exit)](const os::Exit& exit) {
    const auto before = command_->memory_kills_at_start;
    command_->out_of_memory =
        exit.signal == "SIGKILL" && before && os::out_of_memory_kills() != before;
    tell(judge_exit(exit));
  };
  PALMS_TRY(tree_.start(program, on_forked, on_exit));
  // Counting takes the kernel a while, and the shortest commands are spared that.
  soon_after_start_.start(Millis(5),
                          [this] { command_->memory_kills_at_start = os::out_of_memory_kills(); });
  return {};
}

// A script that ends by itself has the exit code of its deciding step.
task::Exit LocalRunner::judge_exit(const os::Exit& exit) {
  const bool by_itself = exit.signal.empty() && !command_->stopped;
  command_->steps =
      command_->script->conclude(by_itself ? std::optional(exit.code) : std::nullopt, secrets_);
  const auto& deciding = command_->steps.deciding;
  if (!deciding || deciding->exit_code == exit.code) return {exit.code, exit.signal, exit.crash};
  command_->shell_exit_code = exit.code;
  return {deciding->exit_code};
}

void LocalRunner::stop(StopManner manner) {
  command_->stopped = true;
  const auto& contract = command_->contract;
  command_->killer->prepare_stop(manner);
  if (contract.stop_command.empty()) return stop_tree();
  // The rest of the grace period is for the polite stop.
  command_->stop_command = run_helper(
      contract, contract.stop_command, contract.exit_criteria.stop_grace * 9 / 10,
      [this](const std::string& trouble) {
        if (!trouble.empty()) {
          command_->warnings.push_back("stop_command did not succeed, so its work may go on: " +
                                       one_line(output::mask(trouble, secrets_), 200));
        }
        stop_tree();
      });
}

void LocalRunner::stop_tree() {
  command_->killer->stop();
  if (os::shell_asks_before_stopping()) command_->end_input();
}

void LocalRunner::store_kept(const std::vector<os::Process>& kept) {
  std::vector<os::ProcessId> ids;
  ids.reserve(kept.size());
  for (const auto& process : kept) ids.push_back(process.id);
  if (std::exchange(kept_, ids) != ids)
    store::store_kept_processes(launch_.home.run(launch_.manifest.run_id), ids);
}

void LocalRunner::clean_up() {
  command_->killer->after_exit(launch_.policy.lets_tree_settle);
}

std::unique_ptr<Helper> LocalRunner::run_helper(const task::Contract& contract,
                                                const std::string& script, Millis limit,
                                                Helper::OnDone on_done) {
  auto program = program_for(launch_, contract);
  program.arguments =
      os::shell_arguments(contract.shell, contract.login, script, program.environment);
  return std::make_unique<HelperCommand>(loop_, tree_, std::move(program), limit,
                                         std::move(on_done));
}

std::vector<task::ProcessState> LocalRunner::process_states() const {
  return states_of(own_processes(), command_->killer->classifier());
}

Report LocalRunner::report() const {
  if (!command_) return {};
  const auto& killer = *command_->killer;
  const auto usage = tree_.usage();
  Report report{.usage = {usage.cpu, usage.peak_memory_bytes},
                .leftovers = killer.leftovers(),
                .killed_leftovers = killer.killed_leftovers(),
                .stopped_names = killer.stopped_names(),
                .warnings = command_->warnings,
                .steps = command_->steps,
                .shell_exit_code = command_->shell_exit_code,
                .stuck = killer.stuck(),
                .out_of_memory = command_->out_of_memory};
  std::ranges::copy(killer.warnings(), std::back_inserter(report.warnings));
  return report;
}

}  // namespace palms::runner
