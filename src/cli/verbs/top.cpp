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

std::string glance_as_json(const client::Glance& glance) {
  auto object = task::to_json(glance.record, task::Detail::Full);
  if (glance.load) {
    object["cpu_percent"] = glance.load->cpu_percent;
    object["memory_bytes"] = glance.load->memory_bytes;
  }
  if (glance.usual) object["usual_ms"] = glance.usual->count();
  if (!glance.latest_line.empty()) object["latest_line"] = glance.latest_line;
  return json_line(object);
}

Result<> print_snapshot(client::Session& session, bool json) {
  const auto glances = client::Overview(session).look();
  PALMS_TRY(glances);
  if (!json) return print(render_snapshot(*glances, os::wall_now(), output_style()));
  for (const auto& glance : *glances) PALMS_TRY(print(glance_as_json(glance)));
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
