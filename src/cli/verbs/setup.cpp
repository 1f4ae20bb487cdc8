// `palms setup`.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "agents/setup/apply.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/layout.hpp"
#include "cli/verbs.hpp"
#include "os/fs.hpp"
#include "os/system.hpp"
#include "os/terminal.hpp"
#include "store/index/state.hpp"

namespace palms::cli {
namespace {

namespace setup = agents::setup;

constexpr int exit_not_confirmed = 1;
constexpr std::string_view sandbox_warning =
    "The tool spawn_task runs commands outside the client's sandbox, so the client's approval of "
    "it is the only gate. Set-up pre-approves nothing.";

Syntax setup_syntax() {
  return {.usage = {"[CLIENT] [flags]"},
          .description =
              "Connects agent clients to PALMS: shows the change to their configs, asks, and "
              "writes the MCP entry, its timeout, the hooks and the shell prefix. Everything else "
              "in a file stays as it is, and a backup is kept beside it.\n"
              "CLIENT is claude, codex, gemini, opencode, cursor or vscode. Without one, every "
              "client that is installed is set up.\n"
              "The exit code is 1 if a change was not confirmed, and 125 if a client could not be "
              "done; the others still are.",
          .operands = {"CLIENT", 0, 1},
          .flags = {{"yes", "", "do not ask", 'y'},
                    {"dry-run", "", "only show the change", 'n'},
                    {"remove", "", "take PALMS out again"}},
          .examples = {{"palms setup", "Set up every installed client"},
                       {"palms setup codex --dry-run", "See what one would get"},
                       {"palms setup --remove", "Undo it all"}}};
}

Result<std::vector<setup::Client>> chosen_clients(std::vector<setup::Client> clients,
                                                  const Arguments& arguments) {
  std::vector<std::string_view> names;
  names.reserve(clients.size());
  for (const auto& client : clients) names.push_back(client.name);
  const bool named = !arguments.operands.empty();
  std::erase_if(clients, [&](const setup::Client& client) {
    return named ? client.name != lower_ascii(arguments.operands[0]) : !client.is_installed();
  });
  if (!named || !clients.empty()) return clients;
  return fail(Errc::BadInput,
              fmt::format("unknown client \"{}\"; the known ones are {}",
                          one_line(arguments.operands[0], 80), fmt::join(names, ", ")));
}

std::string_view action_of(const setup::FileChange& change) {
  if (!change.before) return "create";
  return change.after ? "edit" : "delete";
}

std::string copy_note(const setup::Program& program) {
  return fmt::format(
      "{}, so the configs name a copy of it: {}. Run `palms setup` again after an upgrade.",
      program.copy_reason, program.path);
}

std::string painted_diff(const setup::FileChange& change, const Style& style) {
  const auto header = fmt::format("--- {}\n+++ {}", change.before ? change.file.path : "/dev/null",
                                  change.after ? change.file.path : "/dev/null");
  std::string text = style.paint(Tone::Strong, trim(printable_lines(header))) + "\n";
  for (const auto line : split(trim(change.diff), '\n')) {
    auto tone = line.starts_with('+') ? Tone::Good : Tone::Bad;
    if (line.starts_with('@')) tone = Tone::Faint;
    text += style.paint(tone, printable(line)) + "\n";
  }
  return text;
}

std::string plan_text(const setup::Plan& plan, const Style& style) {
  auto text = style.paint(Tone::Strong, plan.client.title);
  if (!plan.has_work() && !plan.error) {
    text += plan.goal == setup::Goal::Install ? " is already set up." : " has nothing of PALMS.";
  }
  if (!plan.has_work() && plan.error) text += " is skipped.";
  text += "\n";
  for (const auto& change : plan.changes) text += painted_diff(change, style);
  for (const auto& note : plan.notes) text += printable_lines(note);
  return text + "\n";
}

bool keeps_backup(const setup::Plan& plan, const setup::FileChange& change) {
  return plan.goal == setup::Goal::Install && os::exists(setup::backup_path(change.file.path));
}

std::string result_text(const setup::Plan& plan) {
  if (plan.error || !plan.has_work()) return {};
  if (plan.goal == setup::Goal::Remove) {
    return fmt::format("PALMS is removed from {}. Restart its open sessions.\n", plan.client.title);
  }
  auto text = fmt::format("{} is set up, from its next start.\n", plan.client.title);
  for (const auto& change : plan.changes) {
    if (!keeps_backup(plan, change)) continue;
    text += "  Backup: " + printable(setup::backup_path(change.file.path)) + "\n";
  }
  if (!plan.client.advice.empty()) text += fmt::format("  {}\n", plan.client.advice);
  return text;
}

std::string plan_json(const setup::Plan& plan, bool applied) {
  std::string_view status = applied ? "changed" : "planned";
  if (!plan.has_work()) status = "unchanged";
  if (plan.error) status = "failed";
  Json object{{"client", plan.client.name}, {"status", status}, {"files", Json::array()}};
  for (const auto& change : plan.changes) {
    Json file{{"path", change.file.path}, {"action", action_of(change)}, {"diff", change.diff}};
    if (applied && keeps_backup(plan, change))
      file["backup"] = setup::backup_path(change.file.path);
    object["files"].push_back(file);
  }
  auto notes = plan.notes;
  if (plan.copies_program) notes.push_back(copy_note(plan.program));
  if (plan.goal == setup::Goal::Install && !plan.error) {
    object["program"] = plan.program.path;
    if (!plan.client.advice.empty()) notes.emplace_back(plan.client.advice);
    notes.emplace_back(sandbox_warning);
  }
  if (!notes.empty()) object["notes"] = notes;
  if (plan.error) {
    object["error"] = {{"code", name_of(plan.error->code)}, {"message", plan.error->message}};
  }
  return json_line(object);
}

bool confirmed(const Arguments& arguments) {
  if (arguments.on("yes")) return true;
  if (arguments.json() || !os::terminal_size(os::standard_input())) {
    print_aside("Nothing was changed: there is no terminal to ask at. Add --yes to go ahead.\n");
    return false;
  }
  print_aside("Make these changes? [y/N] ");
  std::array<char, 256> line{};
  const auto answer = lower_ascii(trim({line.data(), os::standard_input().read(line).value_or(0)}));
  if (answer == "y" || answer == "yes") return true;
  print_aside("Nothing was changed.\n");
  return false;
}

void carry_out_plans(std::vector<setup::Plan>& plans, std::span<const setup::Client> all) {
  // Loaded afresh, since the question may have stood for long.
  auto installed = setup::InstallRecord::load();
  for (auto& plan : plans) {
    if (const auto done = setup::carry_out(plan, installed); !done) plan.error = done.error();
  }
  setup::remove_unused_copy(all, installed);
  if (const auto saved = installed.save(); !saved) {
    print_aside(printable_lines("palms: --remove may leave empty files: " + saved.error().message));
  }
}

// The failures come last, where they are seen. Returns whether there was one.
Result<bool> report_plans(std::span<const setup::Plan> plans, bool applied, bool json) {
  bool failed = false;
  for (const auto& plan : plans) {
    if (json || applied) PALMS_TRY(print(json ? plan_json(plan, applied) : result_text(plan)));
  }
  for (const auto& plan : plans) {
    if (!plan.error) continue;
    failed = true;
    if (!json) print_aside("palms: " + printable_lines(plan.error->message));
  }
  return failed;
}

Result<int> perform_setup(const Arguments& arguments) {
  PALMS_TRY(store::refuse_newer_format(store::Home::locate()));
  const auto all = setup::known_clients();
  PALMS_TRY(all);
  const auto clients = chosen_clients(*all, arguments);
  PALMS_TRY(clients);
  const auto tell = [&](std::string_view text) { return print(arguments.json() ? "" : text); };
  if (clients->empty()) {
    PALMS_TRY(tell("No agent client was found. Name one, as in `palms setup claude`.\n"));
  }
  const auto goal = arguments.on("remove") ? setup::Goal::Remove : setup::Goal::Install;
  const auto installed = setup::InstallRecord::load();
  std::vector<setup::Plan> plans;
  for (const auto& client : *clients) {
    plans.push_back(setup::plan_for(client, goal, installed));
    PALMS_TRY(tell(plan_text(plans.back(), output_style())));
  }
  const auto copying = std::ranges::find(plans, true, &setup::Plan::copies_program);
  if (copying != plans.end()) PALMS_TRY(tell(printable(copy_note(copying->program)) + "\n\n"));
  const bool has_work = std::ranges::any_of(plans, &setup::Plan::has_work);
  if (has_work && goal == setup::Goal::Install) {
    PALMS_TRY(tell(fmt::format("{}\n\n", sandbox_warning)));
  }
  const bool dry_run = arguments.on("dry-run");
  if (has_work && dry_run) PALMS_TRY(tell("Nothing was changed, as this is a dry run.\n"));
  const bool applied = has_work && !dry_run && confirmed(arguments);
  if (applied) carry_out_plans(plans, *all);
  const auto failed = report_plans(plans, applied, arguments.json());
  PALMS_TRY(failed);
  if (*failed) return exit_fault;
  return has_work && !dry_run && !applied ? exit_not_confirmed : 0;
}

}  // namespace

Verb setup_verb() {
  return {"setup", "connect the installed agent clients to PALMS", setup_syntax, perform_setup};
}

}  // namespace palms::cli
