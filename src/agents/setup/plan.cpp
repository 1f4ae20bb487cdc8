#include "agents/setup/plan.hpp"

#include <fmt/format.h>

#include <utility>

#include "agents/setup/diff.hpp"
#include "agents/setup/prefix_links.hpp"
#include "agents/setup/rewrite.hpp"
#include "agents/setup/startup_files.hpp"
#include "base/text.hpp"
#include "os/fs.hpp"

namespace palms::agents::setup {
namespace {

std::string unused_path(const std::string& wanted) {
  auto path = wanted;
  for (int number = 2; os::exists(path); ++number) path = fmt::format("{}-{}", wanted, number);
  return path;
}

bool is_read_only(const std::string& path) {
  const auto info = os::info_of(path);
  return info && (info->permissions & 0222) == 0;
}

bool says_nothing(std::string_view text) {
  return trim(text).empty() || trim(text) == "{}";
}

// Where the record is gone, a backup still shows that the file was there before.
bool was_made(const ConfigFile& file, const InstallRecord& installed) {
  if (file.plugin || installed.made.contains(file.path)) return true;
  return !installed.configs.contains(file.path) && !os::exists(backup_path(file.path)) &&
         !os::read_link(file.path);
}

}  // namespace

Result<FileChange> change_for(const ConfigFile& file, const Plan& plan,
                              const InstallRecord& installed) {
  auto before = read_config(file.path);
  PALMS_TRY(before);
  const bool removing = plan.goal == Goal::Remove;
  if (removing && !*before) return FileChange{file};
  const auto text = before->value_or("");
  const auto backup =
      removing ? read_config(backup_path(file.path)).value_or(Content()) : Content();
  auto rewrite =
      removing ? without_palms(file, text, backup) : with_palms(file, text, plan.program.path);
  PALMS_TRY(rewrite);
  if (rewrite->text != text && is_read_only(file.path)) {
    return fail(Errc::Denied, file.path + " is read-only; make it writable");
  }
  FileChange change{file,          std::move(*before), {}, diff_of(file, text, *rewrite),
                    rewrite->note, rewrite->had_palms};
  if (backup && rewrite->had_palms && !installed.made.contains(file.path) &&
      without_palms(file, *backup, {}).value_or(Rewrite()).had_palms) {
    change.spared_as = unused_path(file.path + ".palms-kept");
    change.note = change.spared_as + " keeps the entries for PALMS that you wrote yourself.";
  }
  const bool goes =
      removing && rewrite->had_palms && says_nothing(rewrite->text) && was_made(file, installed);
  if (!goes) change.after = std::move(rewrite->text);
  return change;
}

Plan plan_for(const Client& client, Goal goal, const InstallRecord& installed) {
  Plan plan{client, goal};
  if (goal == Goal::Install) {
    auto program = program_for(client);
    if (!program) return {.client = client, .error = program.error()};
    plan.program = std::move(*program);
    plan.copies_program = !plan.program.copy_reason.empty() && !program_copy_is_current();
  }
  for (const auto& file : client.files) {
    auto change = change_for(file, plan, installed);
    if (!change) {
      plan.error = {
          change.error().code,
          fmt::format("{}. The file is left alone. Once that is mended, run `palms setup {}{}`",
                      change.error().message, client.name,
                      goal == Goal::Remove ? " --remove" : "")};
      if (goal == Goal::Install) return {.client = client, .error = plan.error};
      continue;
    }
    if (!change->note.empty()) plan.notes.push_back(change->note);
    const bool gets_prefix = goal == Goal::Install &&
                             (file.prefix || file.startup == Startup::Codex) &&
                             change->note.empty();
    if (gets_prefix && !prefix_links_lead_to(plan.program.path)) {
      plan.links_prefix = true;
      plan.notes.push_back(
          fmt::format("The shell prefix is a set of links to {}.", plan.program.path));
    }
    if (goal == Goal::Install && file.startup &&
        !startup_files_are_current(*file.startup, plan.program.path)) {
      plan.writes_startup = file.startup;
      plan.notes.emplace_back("The shell gets a start-up file, which goes on to read your own.");
    }
    if (change->before != change->after) plan.changes.push_back(std::move(*change));
  }
  return plan;
}

}  // namespace palms::agents::setup
