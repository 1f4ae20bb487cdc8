#include "agents/prefix/shell_call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "client/control/announce_kill.hpp"
#include "client/control/stop.hpp"
#include "client/query/present.hpp"
#include "client/reply.hpp"
#include "client/start/launch.hpp"
#include "os/fs.hpp"
#include "os/random.hpp"
#include "os/system.hpp"
#include "os/takeover.hpp"
#include "shell/kill_command.hpp"

namespace palms::agents {
namespace {

constexpr Millis patience_with_database{500};
constexpr Millis patience_with_reader_after_signal{1000};

struct StoppingSignal {
  std::string_view name;
  int exit_code;
};
constexpr StoppingSignal stopping_signals[] = {{"SIGHUP", 129}, {"SIGINT", 130}, {"SIGTERM", 143}};

std::string name_of_sender(std::int64_t pid) {
  if (pid == 0) return "the terminal";
  const auto sender = os::find_process(pid);
  if (!sender) return fmt::format("pid {}", pid);
  return fmt::format("{} (pid {})", one_line(sender->name, 32), pid);
}

}  // namespace

ShellCall::ShellCall(std::string command, std::string caller, bool sandboxed)
    : command_(std::move(command)),
      sandboxed_(sandboxed),
      session_({.caller = std::move(caller), .patience = patience_with_database}) {}

std::optional<int> ShellCall::run(const std::vector<std::string>& shell_arguments) {
  // Before the launch, so that it cannot cover this very call.
  if (shell::runs_kill(command_)) {
    declaration_id_ = os::random_name(8);
    client::announce_kill(session_, declaration_id_, command_, shell::kills_in(command_),
                          client::KillStart::Now);
  }
  if (!launch(shell_arguments)) return std::nullopt;
  const auto settled = [&] { return link_->over() || (signal_ && link_->stuck()); };
  while (!settled()) {
    session_.loop().run_until([&] { return settled() || !relay_.empty(); });
    flush();
  }
  std::optional<int> exit_code;
  if (signal_) exit_code = signal_->exit_code;
  if (!never_started()) exit_code = conclude();
  if (standalone_) (void)os::remove_tree(link_->run().home.state);
  return exit_code;
}

bool ShellCall::launch(const std::vector<std::string>& shell_arguments) {
  task::Contract contract{.command = shell_arguments,
                          .lifetime = task::Lifetime::Caller,
                          .leftovers = task::Leftovers::Keep};
  const bool one_stream = os::is_same_file(os::standard_output(), os::standard_error());
  const protocol::Policy as_in_a_shell{.passthrough = one_stream
                                                          ? protocol::Passthrough::OneStream
                                                          : protocol::Passthrough::TwoStreams,
                                       .adds_variables = false,
                                       .lets_tree_settle = false,
                                       .advises_on_fields = false,
                                       .proxy_pid = os::own_process().id.pid,
                                       .ignored_signals = os::signals_ignored_at_start()};
  auto launched = client::launch(session_, std::move(contract),
                                 {.waits_for_end = sandboxed_,
                                  .policy = as_in_a_shell,
                                  .recorded_script = command_,
                                  .before_handover = [this] { watch_signals(); }});
  if (!launched) return false;
  standalone_ = launched->standalone;
  link_ = std::move(launched->link);
  link_->on_reply = [this](const protocol::Reply& reply) { on_reply(reply); };
  relay_.on_reader_gone = [this](bool errors) { link_->send(protocol::request::HangUp{errors}); };
  return true;
}

// Up to here a signal simply ends this process, and nothing has run.
void ShellCall::watch_signals() {
  for (const auto& signal : stopping_signals) {
    if (os::ignores_signal(signal.name)) continue;
    watches_.emplace_back(session_.loop(), std::initializer_list<std::string_view>{signal.name},
                          [this](const os::SignalInfo& arrived) { on_signal(arrived); });
  }
  handed_over_ = true;
}

void ShellCall::on_signal(const os::SignalInfo& signal) {
  if (signal_) return;
  const auto* known = std::ranges::find(stopping_signals, signal.name, &StoppingSignal::name);
  signal_ = {std::string(signal.name), known->exit_code, is_outsider(signal.sender)};
  link_->send(protocol::request::Signalled{name_of_sender(signal.sender),
                                           fmt::format("its shell call got {}", signal.name),
                                           std::string(signal.name)});
}

// A kill program is usually gone by now, and then nothing is known of it.
bool ShellCall::is_outsider(std::int64_t pid) const {
  if (pid == 0) return true;
  const auto sender = os::find_process(pid);
  if (!sender) return false;
  const auto start = link_->run().folder().events().start;
  if (!start) return true;
  const auto ancestors = os::ancestors_of(*sender);
  return sender->session != start->child.pid &&
         std::ranges::find(ancestors, start->child, &os::Process::id) == ancestors.end();
}

void ShellCall::on_reply(const protocol::Reply& reply) {
  heard_from_keeper_ = true;
  if (const auto* output = std::get_if<protocol::reply::Output>(&reply))
    relay_.add(output->bytes, output->errors);
  if (std::holds_alternative<protocol::reply::UnexpectedSignal>(reply))
    signal_was_undeclared_ = true;
}

// The keeper is not read meanwhile, so a slow reader holds the command back as it would by itself.
void ShellCall::flush() {
  if (!signal_) relay_.flush(std::nullopt);
  if (relay_.empty()) return;
  session_.loop().run_until([&] { return signal_.has_value(); });
  relay_.flush(patience_with_reader_after_signal);
}

// A keeper speaks before it starts the command. So the proof rests on no file, which the script
// itself might have removed.
bool ShellCall::never_started() const {
  return !heard_from_keeper_ ||
         (link_->ended() && link_->record()->status == task::Status::StartError);
}

int ShellCall::conclude() {
  const auto& run = link_->run();
  auto record = link_->record().value_or(task::Record{.run_id = run.row.run_id});
  if (link_->vanished()) {
    record.status = task::Status::Lost;
    record.summary = "The keeper of this call died, so nobody saw how the command ended.";
  }
  const bool lost = record.status == task::Status::Lost;
  if (lost && signal_) (void)client::stop(session_, run.row.run_id, {});
  if (lost) record = client::present(session_, run, std::move(record));
  const bool signal_counts = signal_was_undeclared_ || lost || !record.ended();
  const auto ending =
      ending_of(record, {.runs_kill = !declaration_id_.empty(),
                         .output_bytes = std::max(relay_.total_bytes(), record.log.bytes),
                         .output_refused = relay_.refused() && !standalone_,
                         .signal = signal_counts ? signal_ : std::nullopt});
  relay_.add_remarks(ending.remarks);
  flush();
  try {
    if (!standalone_) acknowledge(std::move(record));
  } catch (const std::exception&) {
    return ending.exit_code;  // bookkeeping must not cost the call its result
  }
  return ending.exit_code;
}

void ShellCall::acknowledge(task::Record record) {
  if (!declaration_id_.empty()) client::close_kill(session_, declaration_id_);
  const auto& run = link_->run();
  const client::Receipt receipt{.run_id = run.row.run_id, .end = record.ended()};
  client::Reply told{.receipts = {receipt}};
  // After a flood the keeper may still be writing the log, and the index must not run ahead.
  if (os::exists(run.folder().outcome_path())) told.runs.push_back(std::move(record));
  client::acknowledge(session_, told);
}

}  // namespace palms::agents
