// `palms attach`.
#include <fmt/format.h>

#include "cli/attach/terminal_session.hpp"
#include "cli/console.hpp"
#include "cli/render.hpp"
#include "cli/verbs.hpp"
#include "os/keyboard.hpp"

namespace palms::cli {
namespace {

Syntax attach_syntax() {
  return {.usage = {"ID"},
          .description =
              "Connects your terminal to a run that was started with --interactive, to answer a "
              "question or type a password. Ctrl-] detaches, and the run goes on.\n"
              "The exit code is 0 after a detach, 75 after a signal, and that of `palms run` when "
              "the run has ended.",
          .operands = {"ID", 1, 1},
          .examples = {{"palms attach deploy", "Type into a run that an agent has started"}}};
}

Result<int> perform_attach(const Arguments& arguments) {
  client::Session session;
  const auto attachment = client::Attachment::open(session, arguments.operands[0]);
  PALMS_TRY(attachment);
  const auto run_id = (*attachment)->record().run_id;
  if (arguments.json() || !os::Keyboard::available() || !output_style().columns) {
    return fail(Errc::BadInput,
                fmt::format("attach needs a terminal for input and output, and no --json; a "
                            "program gives input with `palms send {} TEXT`",
                            run_id));
  }
  const auto end = run_terminal_session(session.loop(), **attachment);
  PALMS_TRY(end);
  if (*end != AttachEnd::RunEnded) {
    (void)print(fmt::format("Detached; the run goes on. To return: palms attach {}\n", run_id));
    return *end == AttachEnd::Detached ? 0 : exit_still_running;
  }
  auto record = (*attachment)->record();
  record.output.clear();
  PALMS_TRY(print(render_record(record, output_style())));
  return task::exit_code_for(record);
}

}  // namespace

Verb attach_verb() {
  return {"attach", "connect your terminal to an interactive run", attach_syntax, perform_attach};
}

}  // namespace palms::cli
