#include "client/guard/claims.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/text.hpp"
#include "client/control/stop.hpp"
#include "client/query/present.hpp"
#include "client/start/nesting.hpp"
#include "client/wait/link.hpp"
#include "guard/claims/claim.hpp"
#include "guard/workspace/paths.hpp"
#include "store/index/state.hpp"

namespace palms::client {
namespace {

constexpr std::size_t most_claimants_told = 5;

struct Claimant {
  Run run;
  store::Manifest manifest;
  std::vector<std::string> files;

  bool blocks() const { return manifest.contract.guard.on_edit == task::OnEdit::Block; }
};

// A run that still waits for its turn has read nothing that could go stale.
bool waits_for_its_turn(const store::RunFolder& folder, const store::Manifest& manifest) {
  const auto& contract = manifest.contract;
  return (!manifest.queue.empty() || !contract.after.empty() || contract.slurm) &&
         !folder.events().start;
}

// The edit is the run's own write: that very shell call, or an agent that the run started.
bool makes_the_edit(Session& session, const Claimant& claimant, const Edit& edit) {
  const auto& manifest = claimant.manifest;
  if (manifest.from_prefix && manifest.caller == session.caller() &&
      store::could_be_masked_as(edit.shell_call, manifest.contract.script)) {
    return true;
  }
  return encloses_this_process(claimant.run.folder());
}

std::vector<Claimant> claimants_of(Session& session, const Edit& edit) {
  const auto state = session.state();
  if (!state) return {};
  std::vector<store::RunRow> rows;
  (void)(*state)->read([&](store::Sqlite& database) { rows = store::live_runs(database, {}); });
  if (rows.empty()) return {};
  const std::vector<guard::Edited> edits(edit.paths.begin(), edit.paths.end());
  std::vector<Claimant> claimants;
  for (auto& row : rows) {
    if (std::ranges::none_of(edits, [&](const auto& one) { return one.is_in(row.workspace); }))
      continue;
    Run run{(*state)->home(), std::move(row)};
    const auto folder = run.folder();
    auto manifest = folder.has_processes() ? folder.manifest() : std::nullopt;
    if (!manifest || waits_for_its_turn(folder, *manifest)) continue;
    auto files = guard::claimed_among(*manifest, edits);
    if (files.empty()) continue;
    Claimant claimant{std::move(run), std::move(*manifest), std::move(files)};
    if (!makes_the_edit(session, claimant, edit)) claimants.push_back(std::move(claimant));
  }
  return claimants;
}

std::string name_claimant(const store::Manifest& manifest) {
  return fmt::format("run {} ({}`{}`)", manifest.run_id,
                     manifest.task_id.empty() ? "" : one_line(manifest.task_id, 60) + ", ",
                     one_line(task::command_line(manifest.contract), 120));
}

std::string explain_claim(Session& session, const Claimant& claimant) {
  const auto& run_id = claimant.run.row.run_id;
  return fmt::format("The live {} claims {} in its guard.writes. Wait for it: {}. Or stop it: {}.",
                     name_claimant(claimant.manifest), guard::name_some(claimant.files),
                     call_to_wait(session, run_id), call_to_stop(session, run_id));
}

std::optional<std::string> refuse_for(Session& session, const std::vector<Claimant>& claimants) {
  std::string text;
  std::size_t count = 0;
  for (const auto& claimant : claimants) {
    if (!claimant.blocks()) continue;
    if (++count <= most_claimants_told) text += explain_claim(session, claimant) + "\n";
  }
  if (count == 0) return std::nullopt;
  if (count > most_claimants_told)
    text += fmt::format("So does {}.\n", count_of(count - most_claimants_told, "more run"));
  return fmt::format(
      "PALMS refused this edit; nothing was changed.\n{}It is refused for as long as a run claims "
      "the file.",
      text);
}

// The keeper writes the outcome after the tree is gone. A lost run's tree is ended from here.
bool has_left_no_tree(Session& session, const Link& link) {
  if (!link.ended() || link.record()->status != task::Status::Lost) return link.over();
  return stop(session, link.run().row.run_id, {}).has_value();
}

std::optional<std::string> cancel_for_edit(Session& session,
                                           const std::vector<Claimant>& claimants) {
  Links links;
  for (const auto& claimant : claimants) {
    links.emplace_back(std::make_unique<Link>(session.loop(), claimant.run))
        ->send(request::Stop{task::Status::Superseded, session.author(),
                             fmt::format("an edit of {}, which it claims with on_edit \"cancel\"",
                                         guard::name_some(claimant.files))});
  }
  run_until(session.loop(), longest_cancel_wait,
            [&] { return std::ranges::all_of(links, &Link::over); });
  for (std::size_t at = 0; at < links.size(); ++at) {
    if (has_left_no_tree(session, *links[at])) continue;
    return fmt::format(
        "PALMS refused this edit for now; nothing was changed. The edit cancels {}, which claims "
        "{} and has not ended yet: repeat it in a moment, or after {}.",
        name_claimant(claimants[at].manifest), guard::name_some(claimants[at].files),
        call_to_wait(session, claimants[at].run.row.run_id));
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> refusal_of(Session& session, const Edit& edit,
                                      const std::function<void()>& before_waiting) {
  if (edit.paths.empty()) return std::nullopt;
  auto claimants = claimants_of(session, edit);
  // An edit that does not happen cancels nothing.
  if (auto refusal = refuse_for(session, claimants)) return refusal;
  std::erase_if(claimants, [](const Claimant& claimant) { return claimant.blocks(); });
  if (claimants.empty()) return std::nullopt;
  before_waiting();
  return cancel_for_edit(session, claimants);
}

}  // namespace palms::client
