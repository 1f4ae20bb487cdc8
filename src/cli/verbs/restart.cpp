// `palms restart`.
#include "client/start/restart.hpp"

#include "base/json.hpp"
#include "cli/contract_flags.hpp"
#include "cli/deliver.hpp"
#include "cli/verbs.hpp"
#include "client/project/project.hpp"

namespace palms::cli {
namespace {

Syntax restart_syntax() {
  Syntax syntax{
      .usage = {"ID [flags]"},
      .description =
          "Runs a run's contract again under its name, in place of the run if that is live. It "
          "waits until a server is "
          "ready, and for the end of any other run. The flags of `palms run` change the contract.\n"
          "Secrets are not stored. If the contract held one, the error says which field to give "
          "again.\n"
          "The exit code is that of `palms start` for a server, and else that of `palms run`.",
      .operands = {"ID", 1, 1},
      .flags = {{"timeout", "TIME", "stop waiting after this long; the run goes on"}},
      .examples = {{"palms restart web", "Restart a server"},
                   {"palms restart tests --env CI=1", "Run a job again, with one more variable"}}};
  for (auto flag : contract_flags()) {
    if (flag.name != "env") flag.help = {};
    flag.section = Flag{}.section;
    if (flag.name != "spec") syntax.flags.push_back(std::move(flag));
  }
  return syntax;
}

Result<int> perform_restart(const Arguments& arguments) {
  const auto timeout = arguments.duration("timeout");
  PALMS_TRY(timeout);
  const auto given = with_flags(Json::object(), arguments);
  PALMS_TRY(given);
  client::Session session;
  const auto reply = client::restart(session, arguments.operands[0], *given,
                                     {.timeout = *timeout, .handle_signals = true});
  PALMS_TRY(reply);
  PALMS_TRY(deliver_records(session, *reply, arguments));
  const auto& record = reply->runs.at(0);
  return client::is_up(record) ? 0 : task::exit_code_for(record);
}

}  // namespace

Verb restart_verb() {
  return {"restart", "run a command again, with the same settings", restart_syntax,
          perform_restart};
}

}  // namespace palms::cli
