#include "client/guard/resolve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/json.hpp"
#include "base/text.hpp"
#include "client/guard/guard_session.hpp"
#include "client/guard/stage.hpp"
#include "client/query/inspect.hpp"
#include "guard/journal/repair.hpp"
#include "guard/journal/versions.hpp"
#include "guard/workspace/paths.hpp"

namespace palms::client {
namespace {

using FileConflicts = std::vector<guard::Conflict>;
using ConflictsByPath = std::map<std::string, FileConflicts>;

Result<ConflictsByPath> chosen_conflicts(Session& session, const Run& run,
                                         const std::vector<std::string>& paths) {
  const auto open = session.guard().conflicts_of(run, !run.folder().is_live());
  PALMS_TRY(open);
  ConflictsByPath all;
  for (const auto& conflict : *open) all[conflict.path].push_back(conflict);
  if (paths.empty() || all.empty()) return all;
  ConflictsByPath chosen;
  const auto choose = [&](const std::string& folder, const std::string& given) {
    const auto path = guard::resolve_path(folder, given);
    bool any = false;
    for (const auto& file : all) {
      if (file.first != path && !guard::is_inside(path, file.first)) continue;
      chosen.insert(file);
      any = true;
    }
    return any;
  };
  for (const auto& given : paths) {
    if (choose(session.folder(), given) || choose(run.row.workspace, given)) continue;
    return fail(Errc::NotFound,
                fmt::format("run {} has no open conflict in {}; it has one in {}", run.row.run_id,
                            one_line(given, 200),
                            guard::relative_to(run.row.workspace, all.begin()->first)));
  }
  return chosen;
}

Result<> put_edit_back(guard::Journal& journal, const FileConflicts& conflicts, bool merge) {
  const auto& path = conflicts.front().path;
  const auto current = guard::read_snapshot(path, guard::max_replaced_bytes);
  PALMS_TRY(current);
  Result<guard::Content> content;
  std::optional<int> permissions;
  PALMS_TRY(journal.read([&](store::Sqlite& database) {
    content = merge ? guard::merged_content(database, conflicts, current->content)
                    : guard::edited_content(database, conflicts);
    if (!current->content) permissions = guard::permissions_of(database, conflicts.back().edited);
  }));
  PALMS_TRY(content);
  if (*content == current->content) return {};
  return journal.change_file(path, *current, *content, permissions);
}

ResolvedFile settle_file(guard::Journal& journal, const std::string& name,
                         const FileConflicts& conflicts, ResolveAction action) {
  auto done = action == ResolveAction::KeepTask
                  ? Result<>()
                  : put_edit_back(journal, conflicts, action == ResolveAction::Merge);
  if (!done) {
    return {name, fmt::format("left alone: {}. Choose keep-edit or keep-task, or make the edit "
                              "again. `palms history {} --print N` gives the edit ({}) and the "
                              "task's version ({})",
                              done.error().message, shell_quote(name), conflicts.back().edited,
                              conflicts.back().written)};
  }
  done = journal.write([&](store::Sqlite& database) {
    for (const auto& conflict : conflicts) guard::close_conflict(database, conflict.id);
  });
  if (!done) return {name, "its conflict could not be closed: " + done.error().message};
  if (action == ResolveAction::Merge) return {name, "merged: it has both changes", true};
  return {name, action == ResolveAction::KeepEdit ? "the edit is restored" : "left as it is", true};
}

Result<> resolve_conflicts(Session& session, const Run& run, ResolveAction action,
                           const std::vector<std::string>& paths, Resolution& resolution) {
  const auto chosen = chosen_conflicts(session, run, paths);
  PALMS_TRY(chosen);
  for (const auto& file : *chosen) {
    auto& journal = *session.guard().journal();
    const auto name = guard::relative_to(run.row.workspace, file.first);
    if (action != ResolveAction::Diff) {
      resolution.files.push_back(settle_file(journal, name, file.second, action));
      continue;
    }
    Result<std::string> diff;
    PALMS_TRY(journal.read([&](store::Sqlite& database) {
      diff = guard::describe_changes(database, file.second, printable(name));
    }));
    if (!diff) resolution.files.push_back({name, diff.error().message});
    resolution.diff += diff.value_or("");
  }
  return {};
}

Result<> perform_action(Session& session, const Run& run, ResolveAction action,
                        const std::vector<std::string>& paths, Resolution& resolution) {
  if (concerns_stage(run, action)) return resolve_stage(session, run, action, paths, resolution);
  if (action == ResolveAction::Apply || action == ResolveAction::Discard) {
    return fail(Errc::BadInput,
                fmt::format("run {} has no stage to apply or discard; a conflict takes diff, "
                            "merge, keep-edit or keep-task",
                            run.row.run_id));
  }
  return resolve_conflicts(session, run, action, paths, resolution);
}

}  // namespace

Result<ResolveAction> resolve_action_named(std::string_view name) {
  const auto names = split(resolve_actions, '|');
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<ResolveAction>(found - names.begin());
  return fail(Errc::BadInput, fmt::format("the action must be one of {}, not \"{}\"",
                                          fmt::join(names, ", "), one_line(name, 60)));
}

Result<Resolution> resolve(Session& session, const std::string& id, ResolveAction action,
                           const std::vector<std::string>& paths) {
  const auto run = find_run(session, id);
  PALMS_TRY(run);
  Resolution resolution;
  PALMS_TRY(perform_action(session, *run, action, paths, resolution));
  auto shown = show(session, run->row.run_id);
  PALMS_TRY(shown);
  resolution.reply = std::move(*shown);
  auto& record = resolution.reply.runs.at(0);
  record.output.clear();
  record.history.clear();
  resolution.reply.receipts.push_back({.run_id = record.run_id, .conflicts = record.last_conflict});
  std::ranges::sort(resolution.files, {},
                    [](const ResolvedFile& file) { return std::tie(file.settled, file.path); });
  // A write that the system refused is no collision that a record could foresee.
  if (action != ResolveAction::Diff && record.staged.count > 0 && record.conflicts.empty() &&
      !resolution.files.empty() && !resolution.files[0].settled) {
    record.conflicts.push_back(
        {valid_utf8(resolution.files[0].path), task::Conflict::Kind::Staged});
  }
  // The same merge would fail again.
  if (action == ResolveAction::Merge && !resolution.files.empty() && !resolution.files[0].settled)
    record.next = call_to_resolve(session, record.run_id, "diff");
  return resolution;
}

Json to_json(const Resolution& resolution, std::size_t max_bytes) {
  auto json = task::to_json(resolution.record(), task::Detail::Event);
  std::size_t shown = 0;
  for (const auto& file : resolution.files) {
    Json entry{{"path", valid_utf8(file.path)}, {"result", valid_utf8(file.result)}};
    const auto bytes = dump_json(entry).size();
    if (bytes > max_bytes) break;
    max_bytes -= bytes;
    json["files"].push_back(std::move(entry));
    ++shown;
  }
  if (shown < resolution.files.size()) json["more_files"] = resolution.files.size() - shown;
  if (resolution.diff.empty()) return json;
  json["diff"] = clip(valid_utf8(resolution.diff), max_bytes);
  if (resolution.diff.size() > max_bytes)
    json["more_diff"] = "name one path, or run `palms resolve ID diff` for all of it";
  return json;
}

}  // namespace palms::client
