// `palms daemon`.
#include <fmt/format.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/verbs.hpp"
#include "client/guard/daemon_control.hpp"
#include "store/index/state.hpp"

namespace palms::cli {
namespace {

Syntax daemon_syntax() {
  return {.usage = {"start|stop|status [flags]"},
          .description =
              "The daemon watches git workspaces for the write guard. It starts by itself with the "
              "first run in one, and exits when it has long been idle, so this is rarely needed.\n"
              "No run depends on it. Runs that are live when it stops go on, with a warning that "
              "their journal has a gap.",
          .operands = {"ACTION", 1, 1},
          .examples = {{"palms daemon status", "See what it watches"}}};
}

Json daemon_json(const std::optional<client::DaemonStatus>& status) {
  if (!status) return {{"running", false}, {"pid", nullptr}};
  auto workspaces = Json::array();
  for (const auto& workspace : status->workspaces) workspaces.push_back(to_json(workspace));
  return {{"running", true},
          {"pid", status->pid},
          {"started_at", status->started},
          {"workspaces", std::move(workspaces)}};
}

std::string daemon_text(const std::optional<client::DaemonStatus>& status) {
  if (!status) return "The daemon is not running.\n";
  auto text = fmt::format("The daemon runs as pid {}, since {}.\n", status->pid, status->started);
  for (const auto& workspace : status->workspaces) {
    const auto covered = fmt::format("{} in {}", count_of(workspace.files, "file"),
                                     count_of(workspace.folders, "watched folder"));
    text += fmt::format("  {}: {}, {}\n", one_line(workspace.path, 200),
                        workspace.ready ? covered : "no baseline",
                        count_of(workspace.runs, "live run"));
  }
  return text;
}

Result<int> perform_daemon(const Arguments& arguments) {
  const auto& action = arguments.operands.front();
  PALMS_TRY(store::refuse_newer_format(store::Home::locate()));
  client::Session session;
  if (action == "stop") {
    const auto stopped = client::stop_daemon(session);
    PALMS_TRY(stopped);
    const auto text = *stopped ? "The daemon has stopped.\n" : daemon_text({});
    PALMS_TRY(print(arguments.json() ? json_line(daemon_json({})) : text));
    return 0;
  }
  if (action != "start" && action != "status") {
    return fail(Errc::BadInput, fmt::format("palms daemon has no action \"{}\"; use start, stop or "
                                            "status",
                                            one_line(action, 80)));
  }
  const auto status =
      action == "start" ? client::start_daemon(session) : client::daemon_status(session);
  PALMS_TRY(status);
  PALMS_TRY(print(arguments.json() ? json_line(daemon_json(*status)) : daemon_text(*status)));
  return 0;
}

}  // namespace

Verb daemon_verb() {
  return {"daemon", "start, stop or inspect the write guard's watcher", daemon_syntax,
          perform_daemon};
}

}  // namespace palms::cli
