// `palms wait`.
#include <algorithm>

#include "cli/deliver.hpp"
#include "cli/live_line.hpp"
#include "cli/verbs.hpp"
#include "client/wait/wait.hpp"

namespace palms::cli {
namespace {

Syntax wait_syntax() {
  return {
      .usage = {"ID… [flags]"},
      .description =
          "Waits until the runs have ended, or one of them has a notice, and prints a record for "
          "each. An ID is a run_id or a task_id. The end of a wait never ends a run.\n"
          "The exit code is the first that is not 0 among those that `palms run` would give: 75 "
          "for a run that goes on. With --any, only the runs that have ended count.",
      .operands = {"ID", 1, Operands::many},
      .flags = {{"any", "", "return when the first run has ended"},
                {"timeout", "TIME", "stop waiting after this long, such as 30s"},
                {"pattern", "RE", "return on a matching line that you have not read"}},
      .examples = {{"palms wait build tests", "Wait for two runs"},
                   {"palms wait build --timeout 30s --json", "Wait for half a minute at most"}}};
}

int first_exit_code(const std::vector<task::Record>& records, bool any) {
  const bool only_ended = any && std::ranges::any_of(records, &task::Record::ended);
  for (const auto& record : records) {
    const int code = task::exit_code_for(record);
    if (code != 0 && (record.ended() || !only_ended)) return code;
  }
  return 0;
}

Result<int> perform_wait(const Arguments& arguments) {
  const auto timeout = arguments.duration("timeout");
  PALMS_TRY(timeout);
  client::Session session;
  const auto reply = [&] {
    client::WaitOptions wait{.timeout = *timeout,
                             .any = arguments.on("any"),
                             .until_notice = true,
                             .pattern = arguments.value("pattern").value_or(""),
                             .omits_seen_output = !arguments.json(),
                             .handle_signals = true};
    const LiveLine line(session, wait, {.json = arguments.json()});
    return client::wait(session, arguments.operands, wait);
  }();
  PALMS_TRY(reply);
  PALMS_TRY(deliver_records(session, *reply, arguments));
  return first_exit_code(reply->runs, arguments.on("any"));
}

}  // namespace

Verb wait_verb() {
  return {"wait", "wait for runs and print how they ended", wait_syntax, perform_wait};
}

}  // namespace palms::cli
