// `palms resolve`.
#include <fmt/format.h>

#include <limits>

#include "base/json.hpp"
#include "cli/console.hpp"
#include "cli/deliver.hpp"
#include "cli/layout.hpp"
#include "cli/verbs.hpp"
#include "client/guard/resolve.hpp"

namespace palms::cli {
namespace {

Syntax resolve_syntax() {
  return {
      .usage = {"ID ACTION [PATH…] [flags]"},
      .description =
          "Settles a run's conflicts, in all of its files or in those named. The version that "
          "it replaces is kept; see `palms history`.\n"
          "ACTION is diff, merge, keep-edit, keep-task, apply or discard.\n"
          "diff shows what the edit and the run each changed. merge gives the file both "
          "changes, or leaves it alone where they collide. keep-edit takes the edit's "
          "version and keep-task the run's; changes made since stay. apply and discard are for the "
          "writes of a staged run.\n"
          "The exit code is 1 while a conflict remains.",
      .operands = {"ID ACTION", 2, Operands::many},
      .examples = {{"palms resolve codemod merge", "Keep both the edit and the run's changes"},
                   {"palms resolve codemod keep-edit src/a.py", "Take the edit in one file"}}};
}

std::string render_resolution(const client::Resolution& resolution) {
  // A diff that goes to a file or a pipe keeps its bytes.
  auto text = output_style().columns ? printable_lines(resolution.diff) : resolution.diff;
  for (const auto& file : resolution.files)
    text += printable(fmt::format("{}: {}", file.path, file.result)) + "\n";
  if (!resolution.diff.empty()) return text;
  const auto& record = resolution.record();
  if (record.staged.count > 0)
    text += fmt::format("Staged writes that still wait: {}.\n", record.staged.count);
  if (!record.has_open_conflict())
    return text + fmt::format("Run {} has no open conflict.\n", record.run_id);
  return text + fmt::format("A conflict remains in {}. Next: {}\n",
                            printable(record.conflicts.front().path), record.next);
}

Result<int> perform_resolve(const Arguments& arguments) {
  const auto& words = arguments.operands;
  const auto action = client::resolve_action_named(words[1]);
  PALMS_TRY(action);
  client::Session session;
  const auto resolution =
      client::resolve(session, words[0], *action, {words.begin() + 2, words.end()});
  PALMS_TRY(resolution);
  PALMS_TRY(deliver(session, resolution->reply,
                    arguments.json()
                        ? json_line(to_json(*resolution, std::numeric_limits<std::size_t>::max()))
                        : render_resolution(*resolution)));
  return resolution->record().has_open_conflict() ? 1 : 0;
}

}  // namespace

Verb resolve_verb() {
  return {"resolve", "settle a conflict, or apply staged writes", resolve_syntax, perform_resolve};
}

}  // namespace palms::cli
