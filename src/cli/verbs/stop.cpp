// `palms stop`.
#include <algorithm>

#include "cli/console.hpp"
#include "cli/deliver.hpp"
#include "cli/verbs.hpp"
#include "client/control/stop.hpp"

namespace palms::cli {
namespace {

Syntax stop_syntax() {
  return {
      .usage = {"ID… [flags]", "--mine [flags]"},
      .description =
          "Stops a run and every process that it started, and returns when they are gone. The run "
          "ends as TERMINATED, with a record of who stopped it and why.\n"
          "The exit code is 0 once the run has ended, however it did, and 75 if it goes on.",
      .operands = {"ID", 0, Operands::many},
      .flags = {{"reason", "TEXT", "why, for the record"},
                {"expect", "",
                 "signal nothing, and count an end within 60 s as this stop, unless it is a "
                 "success or a crash"},
                {"abandon", "", "where its host is unreachable, give the run up as LOST"},
                {"mine", "", "stop every live run that you started"},
                {"timeout", "TIME", "stop waiting after this long; the stop goes on"}},
      .examples = {{"palms stop web --reason 'the port is needed'", "Stop a run by its name"},
                   {"palms stop web --expect && docker stop web", "Announce a stop by other means"},
                   {"palms stop --mine", "Clean up"}}};
}

Result<int> perform_stop(const Arguments& arguments) {
  const bool mine = arguments.on("mine");
  if (mine != arguments.operands.empty()) {
    return fail(Errc::BadInput, mine ? "give an ID or --mine, not both"
                                     : "stop needs an ID, or --mine. `palms list` has the IDs");
  }
  const auto timeout = arguments.duration("timeout");
  PALMS_TRY(timeout);
  const client::StopOptions options{.reason = arguments.value("reason").value_or(""),
                                    .expect = arguments.on("expect"),
                                    .abandon = arguments.on("abandon"),
                                    .timeout = *timeout,
                                    .omits_seen_output = !arguments.json()};
  client::Session session;
  const auto reply = mine ? client::stop_mine(session, options)
                          : client::stop_each(session, arguments.operands, options);
  PALMS_TRY(reply);
  if (reply->runs.empty() && !arguments.json()) PALMS_TRY(print("You have no live runs.\n"));
  PALMS_TRY(deliver_records(session, *reply, arguments));
  const bool ended = std::ranges::all_of(reply->runs, &task::Record::ended);
  if (options.expect && !ended && !arguments.json())
    PALMS_TRY(print("Nothing was signalled. An end within 60 s counts as this stop.\n"));
  return ended || options.expect ? 0 : exit_still_running;
}

}  // namespace

Verb stop_verb() {
  return {"stop", "stop a run and all of its processes", stop_syntax, perform_stop};
}

}  // namespace palms::cli
