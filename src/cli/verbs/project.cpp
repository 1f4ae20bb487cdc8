// `palms up`, `palms down` and `palms tasks`.
#include "client/project/project.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "cli/console.hpp"
#include "cli/deliver.hpp"
#include "cli/layout.hpp"
#include "cli/verbs.hpp"

namespace palms::cli {
namespace {

Syntax up_syntax() {
  return {.usage = {"[TASK…] [flags]"},
          .description =
              "Starts tasks of palms.toml, or of a Procfile, and those that they need. Without "
              "names it starts every "
              "server. A task that is live is joined, and one whose definition has changed is "
              "replaced. It returns when "
              "each server is ready and each job has ended.\n"
              "The exit code is then 0. Otherwise it is that of the first task that failed, or 75 "
              "if one is not ready yet. "
              "The other tasks run on.",
          .operands = {"TASK", 0, Operands::many},
          .flags = {{"timeout", "TIME", "stop waiting after this long; the tasks go on"}},
          .examples = {{"palms up", "Start every server"},
                       {"palms up test", "Run the tests, with the servers that they need"}}};
}

Result<int> perform_up(const Arguments& arguments) {
  const auto timeout = arguments.duration("timeout");
  PALMS_TRY(timeout);
  client::Session session;
  auto reply =
      client::up(session, arguments.operands, {.timeout = *timeout, .handle_signals = true});
  PALMS_TRY(reply);
  PALMS_TRY(deliver_records(session, *reply, arguments));
  const auto shortfall = client::shortfall_of(*reply);
  if (shortfall.empty()) return 0;
  if (!arguments.json()) PALMS_TRY(print(shortfall + "\n"));
  for (const auto& record : reply->runs) {
    if (record.ended() && !client::is_up(record)) return std::max(task::exit_code_for(record), 1);
  }
  return exit_still_running;
}

Syntax down_syntax() {
  return {.usage = {"[TASK…] [flags]"},
          .description =
              "Stops tasks of palms.toml, or of a Procfile, each before those that it needs. "
              "Without names it stops all of "
              "them in this workspace, and no other run.\n"
              "The exit code is 0 once they have ended, and 75 if one goes on.",
          .operands = {"TASK", 0, Operands::many},
          .flags = {{"reason", "TEXT", "why, for the record"},
                    {"timeout", "TIME", "stop waiting after this long; the stop goes on"}},
          .examples = {{"palms down", "Stop the project"}}};
}

Result<int> perform_down(const Arguments& arguments) {
  const auto timeout = arguments.duration("timeout");
  PALMS_TRY(timeout);
  client::Session session;
  const auto reply = client::down(
      session, arguments.operands,
      {.reason = arguments.value("reason").value_or("palms down"), .timeout = *timeout});
  PALMS_TRY(reply);
  if (reply->runs.empty() && !arguments.json()) PALMS_TRY(print("No such task is live.\n"));
  PALMS_TRY(deliver_records(session, *reply, arguments));
  return std::ranges::all_of(reply->runs, &task::Record::ended) ? 0 : exit_still_running;
}

Syntax tasks_syntax() {
  return {.usage = {"[flags]"},
          .description =
              "Lists the tasks of palms.toml, or of a Procfile, with the state of each one's "
              "latest run. It starts nothing.",
          .flags = {{"names", "", "print only their names, one a line"}},
          .examples = {{"palms tasks", "See what this project can run"}}};
}

Result<int> perform_tasks(const Arguments& arguments) {
  client::Session session;
  const auto states = client::task_states(session);
  PALMS_TRY(states);
  std::string lines;
  std::vector<std::vector<Cell>> rows;
  for (const auto& state : *states) {
    const auto json = to_json(state);
    const auto& latest = state.latest;
    lines += arguments.json() ? json_line(json) : state.task.name() + "\n";
    rows.push_back({{state.task.name()},
                    {text_of(json, "status"), latest ? tone_of(latest->status) : Tone::Plain},
                    {latest && latest->port != 0 ? std::to_string(latest->port) : ""},
                    {text_of(json, "run_id")},
                    {text_of(json, json.contains("description") ? "description" : "command")}});
  }
  PALMS_TRY(print(arguments.json() || arguments.on("names")
                      ? lines
                      : render_table({{"TASK"}, {"STATUS"}, {"PORT"}, {"RUN"}, {"WHAT", true}},
                                     std::move(rows), output_style())));
  return 0;
}

}  // namespace

Verb up_verb() {
  return {"up", "start a project's tasks", up_syntax, perform_up};
}

Verb down_verb() {
  return {"down", "stop a project's tasks", down_syntax, perform_down};
}

Verb tasks_verb() {
  return {"tasks", "list a project's tasks", tasks_syntax, perform_tasks};
}

}  // namespace palms::cli
