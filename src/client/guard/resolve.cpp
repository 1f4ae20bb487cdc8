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
#include "guard/journal/resolution.hpp"
#include "guard/workspace/paths.hpp"
#include "store/journal/versions.hpp"

namespace palms::client {
namespace {

using ConflictState = store::journal::Conflict::State;
using FileConflicts = std::vector<store::journal::Conflict>;
using ConflictsByPath = std::map<std::string, FileConflicts>;

Result<ConflictsByPath> chosen_conflicts(Session& session, const Run& run,
                                         const std::vector<std::string>& paths) {
  const auto found = session.guard().conflicts_of(run, !run.folder().is_live());
  PALMS_TRY(found);
  // A choice between the sides of a collision is not meant for the run's other files, which are
  // whole as they are. Those must be named, unless the run has had no other.
  const bool had_open = std::ranges::any_of(*found, [](const auto& conflict) {
    return conflict.state == ConflictState::Open || conflict.state == ConflictState::Settled;
  });
  ConflictsByPath all;
  for (const auto& conflict : *found) {
    if (conflict.state == ConflictState::Settled || conflict.edited == 0) continue;
    if (conflict.state == ConflictState::Open || !had_open || !paths.empty())
      all[conflict.path].push_back(conflict);
  }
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
                fmt::format("run {} has no conflict in {}; it has one in {}", run.row.run_id,
                            one_line(given, 200),
                            guard::relative_to(run.row.workspace, all.begin()->first)));
  }
  return chosen;
}

Result<> change_as_chosen(guard::Journal& journal, const FileConflicts& conflicts,
                          guard::Choice choice) {
  const auto& last = conflicts.back();
  const auto current = guard::read_snapshot(last.path);
  // Whatever it is, a file that has the chosen side already can stay.
  if (!current && choice != guard::Choice::Merge &&
      (choice == guard::Choice::KeepEdit) == (last.kind == task::Conflict::Kind::Held)) {
    return {};
  }
  PALMS_TRY(current);
  Result<guard::Content> content;
  std::optional<int> permissions;
  PALMS_TRY(journal.read([&](store::Sqlite& database) {
    content = guard::resolved_content(database, conflicts, choice, current->content);
    if (current->content) return;
    permissions = store::journal::permissions_of(
        database, choice == guard::Choice::KeepTask ? last.written : last.edited);
  }));
  PALMS_TRY(content);
  if (*content == current->content) return {};
  return journal.change_file(last.path, *current, *content, permissions);
}

ResolvedFile settle_file(guard::Journal& journal, const std::string& name,
                         const FileConflicts& conflicts, ResolveAction action) {
  using enum guard::Choice;
  const auto choice = action == ResolveAction::Merge      ? Merge
                      : action == ResolveAction::KeepEdit ? KeepEdit
                                                          : KeepTask;
  auto done = change_as_chosen(journal, conflicts, choice);
  if (!done) {
    return {name, fmt::format("left alone: {}. Choose keep-edit or keep-task, or edit the file. "
                              "`palms history {} --print N` gives the edit ({}) and the task's "
                              "version ({})",
                              done.error().message, shell_quote(name), conflicts.back().edited,
                              conflicts.back().written)};
  }
  done = journal.write([&](store::Sqlite& database) {
    for (auto conflict : conflicts) {
      if (choice == Merge && conflict.state == ConflictState::Repaired) continue;
      conflict.state = ConflictState::Settled;
      store::journal::update_conflict(database, conflict);
    }
  });
  if (!done) return {name, "its conflict could not be closed: " + done.error().message};
  if (choice == Merge) return {name, "merged: it has both changes", true};
  return {name,
          fmt::format("it has the {} version, with the changes made since",
                      choice == KeepEdit ? "edit's" : "task's"),
          true};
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
  if (action != ResolveAction::Diff && record.staged.count > 0 && !record.has_open_conflict() &&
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
