// `palms hook`, for its help and its usage. Given a client, main starts the hook itself.
#include "agents/hooks/main.hpp"
#include "cli/verbs.hpp"
#include "os/system.hpp"
#include "os/terminal.hpp"

namespace palms::cli {
namespace {

Syntax hook_syntax() {
  return {.usage = {"CLIENT [--wake]"},
          .description =
              "Answers one hook of an agent's client, whose payload it reads on standard input. "
              "CLIENT is claude, codex, gemini, opencode, cursor or vscode. It tells the agent of "
              "its runs, and "
              "tells PALMS who is calling. On any fault of its own it prints nothing and exits 0, "
              "within 2 s.\n"
              "palms setup installs the hooks.",
          .operands = {"CLIENT", 0, 1},
          .flags = {{"wake", "", "wait for a notice, then exit 2 to wake an idle Claude Code"}},
          .examples = {{"palms hook claude", "As the command of a hook in Claude Code"}}};
}

// Without CLIENT a person is told so, and a client is not held up.
Result<int> perform_hook(const Arguments& arguments) {
  if (arguments.operands.empty() && os::terminal_size(os::standard_input()))
    return fail(Errc::BadInput, "palms hook needs CLIENT. See `palms hook --help`");
  return agents::hooks::run_hook(arguments.operands);
}

}  // namespace

Verb hook_verb() {
  return {"hook", "answer a hook of an agent's client", hook_syntax, perform_hook};
}

}  // namespace palms::cli
