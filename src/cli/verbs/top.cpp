// `palms top`.
#include "base/json.hpp"
#include "cli/console.hpp"
#include "cli/top/live_view.hpp"
#include "cli/top/table.hpp"
#include "cli/verbs.hpp"
#include "os/keyboard.hpp"
#include "os/system.hpp"

namespace palms::cli {
namespace {

Syntax top_syntax() {
  return {.usage = {"[flags]"},
          .description =
              "Shows every agent's live and recent runs, with their CPU, memory and latest output. "
              "The arrow keys select a run, Enter reads its log, s stops it and q quits.\n"
              "Without a terminal, or with --json, it prints one snapshot.",
          .flags = {{"once", "", "print one snapshot"}},
          .examples = {{"palms top", "Watch all that runs"},
                       {"palms top --json", "Take a snapshot for a script"}}};
}

std::string snapshot_as_json(const client::RunSnapshot& snapshot) {
  auto object = task::to_json(snapshot.record, task::Detail::Full);
  if (snapshot.load) {
    object["cpu_percent"] = snapshot.load->cpu_percent;
    object["memory_bytes"] = snapshot.load->memory_bytes;
  }
  if (snapshot.usual) object["usual_ms"] = snapshot.usual->count();
  if (!snapshot.latest_line.empty()) object["latest_line"] = snapshot.latest_line;
  return json_line(object);
}

Result<> print_snapshot(client::Session& session, bool json) {
  const auto snapshots = client::Overview(session).look();
  PALMS_TRY(snapshots);
  if (!json) return print(render_snapshot(*snapshots, os::wall_now(), output_style()));
  for (const auto& snapshot : *snapshots) PALMS_TRY(print(snapshot_as_json(snapshot)));
  return {};
}

Result<int> perform_top(const Arguments& arguments) {
  client::Session session;
  const bool live = !arguments.json() && !arguments.on("once") && os::Keyboard::available() &&
                    can_redraw(os::standard_output());
  PALMS_TRY(live ? show_live_view(session) : print_snapshot(session, arguments.json()));
  return 0;
}

}  // namespace

Verb top_verb() {
  return {"top", "watch every agent's runs", top_syntax, perform_top};
}

}  // namespace palms::cli
