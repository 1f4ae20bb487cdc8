// `palms show`.
#include "cli/deliver.hpp"
#include "cli/render.hpp"
#include "cli/verbs.hpp"
#include "client/query/inspect.hpp"

namespace palms::cli {
namespace {

Syntax show_syntax() {
  return {.usage = {"ID [flags]"},
          .description =
              "Prints all that is known of one run, with its history, and does not wait. An ID is "
              "a run_id, or a task_id for the latest run of that name.",
          .operands = {"ID", 1, 1},
          .examples = {{"palms show web", "Find out who stopped a run, and why"}}};
}

Result<int> perform_show(const Arguments& arguments) {
  client::Session session;
  const auto reply = client::show(session, arguments.operands[0]);
  PALMS_TRY(reply);
  PALMS_TRY(deliver(session, *reply,
                    arguments.json() ? records_as_json(*reply, task::Detail::Full)
                                     : render_details(reply->runs.at(0), output_style())));
  return 0;
}

}  // namespace

Verb show_verb() {
  return {"show", "show one run and its history", show_syntax, perform_show};
}

}  // namespace palms::cli
