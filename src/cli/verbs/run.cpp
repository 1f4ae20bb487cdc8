// `palms run` and `palms start`, which differ only in how long they wait.
#include "client/start/run.hpp"
#include "cli/contract_flags.hpp"
#include "cli/deliver.hpp"
#include "cli/live_line.hpp"
#include "cli/verbs.hpp"

namespace palms::cli {
namespace {

using Until = client::WaitOptions::Until;

Syntax launch_syntax(std::string_view description, std::vector<std::string_view> most_used,
                     std::vector<Example> examples) {
  Syntax syntax{.usage = {"[flags] -- ARGV…", "[flags] -c SCRIPT", "[flags] --spec FILE"},
                .description = description,
                .takes_command = true,
                .flags = contract_flags(),
                .most_used = std::move(most_used),
                .examples = std::move(examples),
                .guess_flag = contract_flag_guessed_as};
  syntax.flags.insert(syntax.flags.begin(),
                      {"timeout", "TIME", "stop waiting after this long; the run goes on"});
  return syntax;
}

Syntax run_syntax() {
  return launch_syntax(
      "Runs a command, waits for its end, and prints its condensed output and its status. Ctrl-C "
      "stops the run; any other signal ends only the wait. The command's input is empty, and not "
      "that of palms: see --stdin and --interactive.\n"
      "The exit code is 0 for a success, the command's own for a failure, 124 at the deadline, 126 "
      "or 127 if it could not start, 143 after a stop, and 75 if the run goes on.\n"
      "A TIME is written as 500ms, 30s or 1h30m; a bare number is seconds. --no-NAME turns a "
      "switch off.",
      {"script", "task-id", "max-duration", "timeout", "cwd", "env", "retry", "failure-pattern",
       "host", "json"},
      {{"palms run -- cargo build --release", "Run a command, with no shell"},
       {"palms run --max-duration 10m -c 'make && make test'", "Run a script, with a deadline"},
       {"palms run --json --spec build.json",
        "Run what a file describes, and print the result as JSON"}});
}

Syntax start_syntax() {
  return launch_syntax(
      "Starts a command and returns while it runs on; with a --ready flag, once it is ready. Ask "
      "for its result later with `palms wait` or `palms events`.\n"
      "The exit code is then 0. It is 75 if the wait ended before the run was ready, and that of "
      "`palms run` if the run has ended.\n"
      "A TIME is written as 500ms, 30s or 1h30m; a bare number is seconds. --no-NAME turns a "
      "switch off.",
      {"script", "task-id", "replace", "until-stopped", "port", "ready-port", "ready-pattern",
       "cwd", "env", "json"},
      {{"palms start --task-id tests -- npm test", "Start a run under a name"},
       {"palms start --task-id web --replace --until-stopped -- npm run dev",
        "Start a server in place of the last one"}});
}

Result<int> launch(const Arguments& arguments, Until until) {
  const auto timeout = arguments.duration("timeout");
  PALMS_TRY(timeout);
  const auto contract = contract_from(arguments);
  PALMS_TRY(contract);
  if (until == Until::Ready && contract->lifetime == task::Lifetime::Caller) {
    return fail(Errc::BadInput,
                "lifetime \"caller\" would stop the run as soon as `palms start` returns; use "
                "`palms run`, or leave lifetime out");
  }
  client::Session session;
  auto reply = [&] {
    client::WaitOptions wait{.until = until, .timeout = *timeout, .handle_signals = true};
    const LiveLine line(
        session, wait,
        {.json = arguments.json(), .stream = contract->output_policy.stream_to_agent});
    return client::run(session, *contract, wait);
  }();
  PALMS_TRY(reply);
  auto& record = reply->runs.at(0);
  if (contract->lifetime == task::Lifetime::Caller && !record.ended() && !record.attached)
    record.summary += " It is stopped now, since its lifetime is that of this call.";
  PALMS_TRY(deliver_records(session, *reply, arguments));
  const bool is_ready = record.status == task::Status::Ready && !record.unreachable;
  const bool arrived = until == Until::Ready && (!contract->ready.any() || is_ready);
  return arrived && !record.ended() ? 0 : task::exit_code_for(record);
}

Result<int> perform_run(const Arguments& arguments) {
  return launch(arguments, Until::End);
}

Result<int> perform_start(const Arguments& arguments) {
  return launch(arguments, Until::Ready);
}

}  // namespace

Verb run_verb() {
  return {"run", "run a command and wait for its end", run_syntax, perform_run};
}

Verb start_verb() {
  return {"start", "start a command and leave it running", start_syntax, perform_start};
}

}  // namespace palms::cli
