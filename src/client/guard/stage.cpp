#include "client/guard/stage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "client/guard/guard_session.hpp"
#include "client/query/present.hpp"
#include "guard/stage/apply.hpp"
#include "guard/stage/seal.hpp"
#include "guard/stage/show.hpp"
#include "guard/workspace/paths.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "store/index/state.hpp"

namespace palms::client {
namespace {

constexpr std::size_t most_staged_paths_shown = 20;
constexpr std::size_t most_staged_diff_bytes = std::size_t{64} << 20;

std::vector<std::string> writes_among(const guard::Changes& changes) {
  std::vector<std::string> paths;
  for (const auto& [path, change] : changes) {
    if (!change.implied) paths.push_back(path);
  }
  return paths;
}

bool lost_command_lives(const Run& run) {
  return run.folder().living_child().has_value();
}

// A keeper that died could not seal the stage.
Result<guard::Changes> waiting_changes(const guard::StageFolder& stage) {
  if (!stage.is_sealed()) {
    const auto lock = stage.lock();
    PALMS_TRY(lock);
    PALMS_TRY(guard::seal(stage));
  }
  return stage.pending();
}

void describe_waiting(Session& session, const guard::StageFolder& stage,
                      const guard::Changes& pending, task::Record& record) {
  const auto writes = writes_among(pending);
  if (writes.empty()) return;
  const auto obstacles = guard::obstacles_to(stage, pending);
  record.staged.count = writes.size();
  for (std::size_t at = 0; at < most_staged_paths_shown; ++at) {
    if (at < writes.size()) record.staged.paths.push_back(valid_utf8(writes[at]));
    if (at < obstacles.size())
      record.conflicts.push_back({valid_utf8(obstacles[at].path), task::Conflict::Kind::Staged});
  }
  if (!obstacles.empty()) {
    const auto more = obstacles.size() - 1;
    record.summary.insert(
        0, fmt::format("Conflict: the staged {} does not fit the workspace ({}){}. ",
                       one_line(obstacles[0].path, 120), one_line(obstacles[0].why, 160),
                       more > 0 ? fmt::format(", like {}", count_of(more, "other path")) : ""));
  }
  record.summary += fmt::format(" {} not in the workspace until applied.",
                                count_of(writes.size(), "staged write is", "staged writes are"));
  const bool sound = obstacles.empty() && record.status == task::Status::Success;
  record.next = call_to_resolve(session, record.run_id, sound ? "apply" : "diff");
}

// A path that is settled already is no mistake, so that an interrupted call can be repeated.
Result<guard::Selection> select_staged(Session& session, const Run& run,
                                       const guard::StageFolder& stage,
                                       const std::vector<std::string>& paths) {
  const auto changes = paths.empty() ? guard::Changes() : stage.changes();
  PALMS_TRY(changes);
  const auto& workspace = stage.workspace();
  guard::Selection selection;
  for (const auto& given : paths) {
    const auto forms = {guard::resolve_entry(session.folder(), given),
                        guard::resolve_entry(workspace, given), os::join(workspace, given)};
    if (*forms.begin() == workspace) return guard::Selection();
    const auto* form = std::ranges::find_if(forms, [&](const std::string& whole) {
      const auto path = guard::relative_to(workspace, whole);
      return changes->contains(path) || guard::has_path_inside(*changes, path);
    });
    if (form == forms.end()) {
      return fail(Errc::NotFound, fmt::format("run {} staged no write to {}; {} lists its writes",
                                              run.row.run_id, one_line(given, 200),
                                              call_to_resolve(session, run.row.run_id, "diff")));
    }
    selection.push_back(guard::relative_to(workspace, *form));
  }
  return selection;
}

// Through the journal, so that `palms history` has the version and no live run is blamed for the
// change. The stage keeps what it replaces anyway, so it need not fail with the journal.
guard::FileChanger changer_for(Session& session) {
  return [&session](const std::string& path, const guard::Snapshot& current,
                    const guard::Content& content, std::optional<int> permissions) {
    auto* journal = session.guard().journal();
    const bool kept = journal != nullptr && current.info.size <= guard::max_version_bytes &&
                      journal->change_file(path, current, content, permissions);
    return kept ? Result<>() : guard::replace_user_file(path, current, content, permissions);
  };
}

Result<> report_settled(const Result<guard::Settled>& settled, const std::string& result,
                        Resolution& resolution) {
  PALMS_TRY(settled);
  for (const auto& [path, why] : settled->obstacles) {
    resolution.files.push_back(
        {path, fmt::format("left alone: {}. keep-edit drops the staged write, and keep-task takes "
                           "it over the workspace's version",
                           why)});
  }
  for (const auto& path : settled->folders_left)
    resolution.files.push_back({path, "kept: it holds files that the stage did not know", true});
  for (const auto& path : settled->paths) {
    if (std::ranges::count(settled->folders_left, path) == 0)
      resolution.files.push_back({path, result, true});
  }
  return {};
}

void show_staged(const guard::StageFolder& stage, const guard::Changes& pending,
                 const guard::Selection& selection, std::string& diff) {
  for (const auto& [path, change] : pending) {
    if (change.implied || !guard::is_selected(selection, path)) continue;
    if (diff.size() > most_staged_diff_bytes) {
      diff += "# There is more than 64 MiB of it; name the paths to show.\n";
      return;
    }
    diff += guard::show_change(stage, pending, change);
  }
}

Result<> act_on_stage(Session& session, const guard::StageFolder& stage, ResolveAction action,
                      guard::Selection selection, Resolution& resolution) {
  using enum ResolveAction;
  if (action != Apply && action != Discard) {
    const auto pending = stage.pending();
    PALMS_TRY(pending);
    if (action == Diff) {
      show_staged(stage, *pending, selection, resolution.diff);
      return {};
    }
    const auto asked = std::exchange(selection, {});
    for (auto& obstacle : guard::obstacles_to(stage, *pending)) {
      if (guard::is_selected(asked, obstacle.path)) selection.push_back(std::move(obstacle.path));
    }
    if (selection.empty()) return {};
  }
  if (action == Discard || action == KeepEdit)
    return report_settled(guard::discard_stage(stage, selection), "discarded", resolution);
  const auto care = action == KeepTask ? guard::ApplyMode::Overrule : guard::ApplyMode::Merge;
  return report_settled(guard::apply_stage(stage, selection, care, changer_for(session)), "applied",
                        resolution);
}

}  // namespace

void add_staged(Session& session, const Run& run, task::Record& record) {
  if (!record.ended() || !guard::has_stage(run.folder())) return;
  const bool lost = record.status == task::Status::Lost;
  if (lost && lost_command_lives(run)) return;
  const guard::StageFolder stage(run.folder(), run.row.workspace);
  const auto pending = lost ? waiting_changes(stage) : stage.pending();
  if (pending) return describe_waiting(session, stage, *pending, record);
  if (!guard::has_stage(run.folder())) return;  // settled meanwhile
  record.warnings.push_back(fmt::format(
      "its staged writes cannot be listed; they stay in {} until discarded", stage.copy()));
  record.next = call_to_resolve(session, record.run_id, "diff");
}

bool concerns_stage(const Run& run, ResolveAction action) {
  if (guard::has_stage(run.folder())) return true;
  if (action != ResolveAction::Apply && action != ResolveAction::Discard) return false;
  const auto manifest = run.folder().manifest();
  return manifest && manifest->contract.guard.mode == task::GuardMode::Stage;
}

Result<> resolve_stage(Session& session, const Run& run, ResolveAction action,
                       const std::vector<std::string>& paths, Resolution& resolution) {
  const auto& id = run.row.run_id;
  if (run.folder().is_live() || lost_command_lives(run)) {
    return fail(Errc::Exists,
                fmt::format("run {} may still write to its stage; first call {} or {}", id,
                            call_to_wait(session, id), call_to_stop(session, id)));
  }
  const guard::StageFolder stage(run.folder(), run.row.workspace);
  const auto lock = stage.lock();
  PALMS_TRY(lock);
  const bool drops_all = action == ResolveAction::Discard && paths.empty();
  if (guard::has_stage(run.folder()) && !drops_all) {
    if (const auto sealed = guard::seal(stage); !sealed) {
      return fail(sealed.error().code,
                  fmt::format("the staged writes cannot be listed: {}; take what you need from {}, "
                              "then discard them",
                              sealed.error().message, stage.copy()));
    }
  }
  if (!guard::has_stage(run.folder())) {
    stage.remove();  // what an interrupted removal left
    return {};
  }
  auto selection = select_staged(session, run, stage, paths);
  PALMS_TRY(selection);
  if (action == ResolveAction::Discard) (void)guard::note_writes_discarded(run.folder());
  auto done = act_on_stage(session, stage, action, std::move(*selection), resolution);
  const auto bytes = store::disk_bytes_of(run.folder().look().outcome.value_or(task::Record())) +
                     guard::stage_disk_bytes(run.folder());
  if (const auto state = session.state())
    (void)(*state)->write(
        [&](store::Sqlite& database) { store::note_disk_bytes(database, run.row, bytes); });
  return done;
}

}  // namespace palms::client
