#include "agents/setup/apply.hpp"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "agents/setup/prefix_links.hpp"
#include "agents/setup/startup_files.hpp"
#include "os/draft.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::agents::setup {
namespace {

constexpr int most_attempts = 10;

// An update keeps the backup of the time before PALMS. A file that set-up made has none.
Result<> back_up(const FileChange& change, const InstallRecord& installed) {
  const auto path = backup_path(change.file.path);
  if (!change.before || change.file.plugin) return {};
  if (change.had_palms && (os::exists(path) || installed.made.contains(change.file.path)))
    return {};
  os::Draft draft(path);
  PALMS_TRY(draft.write(*change.before, change.file.path));
  return draft.publish();
}

void note_change(const FileChange& change, Goal goal, InstallRecord& installed) {
  const auto& path = change.file.path;
  if (goal == Goal::Install) {
    installed.configs.insert(path);
    if (!change.had_palms) installed.made.erase(path);
    if (!change.before) installed.made.insert(path);
    return;
  }
  const auto backup = backup_path(path);
  (void)(change.spared_as.empty() ? os::remove_file(backup) : os::rename(backup, change.spared_as));
  installed.configs.erase(path);
  installed.made.erase(path);
  installed.remove_folders(os::parent_of(target_of(path)));
}

Result<> apply_change(FileChange change, const Plan& plan, InstallRecord& installed) {
  const auto path = change.file.path;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    if (change.before == change.after) return {};
    if (plan.goal == Goal::Install) {
      PALMS_TRY(installed.make_folders(os::parent_of(target_of(path))));
      PALMS_TRY(back_up(change, installed));
    }
    const auto swapped = swap_config(path, change.before, change.after);
    PALMS_TRY(swapped);
    if (*swapped) {
      note_change(change, plan.goal, installed);
      return {};
    }
    auto again = change_for(change.file, plan, installed);
    PALMS_TRY(again);
    change = std::move(*again);
  }
  return fail(Errc::Denied, path + " keeps changing; close the client and try again");
}

// The end of a path is spelled the same under every kind of quoting.
bool any_names(const std::set<std::string>& configs, std::string_view end_of_path) {
  return std::ranges::any_of(configs, [&](const std::string& config) {
    const auto text = read_config(config);
    return !text || (*text && (*text)->find(end_of_path) != std::string::npos);
  });
}

}  // namespace

Result<> carry_out(const Plan& plan, InstallRecord& installed) {
  if (plan.copies_program && !program_copy_is_current()) {
    PALMS_TRY(installed.make_folders(os::parent_of(plan.program.path)));
    PALMS_TRY(write_program_copy());
    installed.made.insert(plan.program.path);
  }
  if (plan.links_prefix) PALMS_TRY(write_prefix_links(plan.program.path, installed));
  if (plan.writes_startup)
    PALMS_TRY(write_startup_files(*plan.writes_startup, plan.program.path, installed));
  for (const auto& change : plan.changes) PALMS_TRY(apply_change(change, plan, installed));
  return {};
}

void remove_unused_copy(std::span<const Client> clients, InstallRecord& installed) {
  const auto copy = program_copy_path();
  auto configs = installed.configs;
  for (const auto& client : clients) {
    for (const auto& file : client.files) configs.insert(file.path);
  }
  for (const auto kind : {Startup::Codex, Startup::GitBash}) {
    if (!any_names(configs, startup_folder_name(kind))) remove_startup_files(kind, installed);
  }
  if (!any_names(configs, "palms/prefix/")) remove_prefix_links(installed);
  if (any_names(configs, "palms/bin/palms")) return;
  if (os::remove_file(copy) || !os::exists(copy)) installed.made.erase(copy);
  installed.remove_own_folders(os::parent_of(copy));
}

}  // namespace palms::agents::setup
