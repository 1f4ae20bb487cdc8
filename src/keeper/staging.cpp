#include "keeper/staging.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "guard/stage/apply.hpp"
#include "guard/stage/seal.hpp"
#include "guard/workspace/paths.hpp"
#include "os/path.hpp"

namespace palms::keeper {
namespace {

// All of it or, where anything conflicts, none of it.
Result<> apply_unasked(const guard::StageFolder& stage, bool dropped_writes,
                       task::Record& outcome) {
  const auto pending = stage.pending();
  PALMS_TRY(pending);
  const auto deletes = [](const auto& entry) {
    return entry.second.staged.kind == guard::Entry::Kind::Absent;
  };
  if (dropped_writes && std::ranges::any_of(*pending, deletes)) {
    return fail(
        Errc::Exists,
        "it deletes files, and may have moved them to the ignored paths, so nothing was applied");
  }
  if (!guard::obstacles_to(stage, *pending).empty()) return {};
  const auto applied = guard::apply_stage(stage, {}, guard::ApplyMode::Merge);
  PALMS_TRY(applied);
  if (!applied->paths.empty()) {
    outcome.summary +=
        fmt::format(" PALMS applied {}: {}.", count_of(applied->paths.size(), "staged write"),
                    guard::name_some(applied->paths));
  }
  if (!applied->folders_left.empty()) {
    outcome.warnings.push_back("not deleted, since they hold files that the stage did not know: " +
                               guard::name_some(applied->folders_left));
  }
  if (applied->obstacles.empty()) return {};
  const auto& first = applied->obstacles.front();
  return fail(Errc::Exists, fmt::format("{}: {}", first.path, first.why));
}

}  // namespace

Staging::Staging(os::Loop& loop, const protocol::Launch& launch, OnEntered on_entered)
    : launch_(launch), on_entered_(std::move(on_entered)), pause_(loop) {}

void Staging::enter() {
  if (launch_.contract.guard.mode != task::GuardMode::Stage) return on_entered_(launch_.contract);
  const auto& manifest = launch_.manifest;
  const guard::StageFolder stage({launch_.home, manifest.run_id}, manifest.workspace);
  stage.remove();
  auto copier = guard::Copier::begin(launch_.home, stage, launch_.contract);
  if (!copier) return on_entered_(fail(copier.error()));
  copier_ = std::move(*copier);
  copy_more();
}

void Staging::copy_more() {
  if (!copier_) return;
  const auto complete = copier_->advance();
  // With no delay at all, the loop would not read its sockets first.
  if (complete && !*complete) return pause_.start(Millis(1), [this] { copy_more(); });
  const auto copier = std::move(*copier_);
  copier_.reset();
  if (!complete) return on_entered_(fail(complete.error()));
  auto contract = launch_.contract;
  contract.cwd = copier.cwd();
  // Else git would take a repository above the state folder for the copy's own.
  contract.env.try_emplace("GIT_CEILING_DIRECTORIES", os::parent_of(copier.stage().copy()));
  warnings_ = copier.warnings();
  on_entered_(std::move(contract));
}

void Staging::close(task::Record& outcome) {
  if (copier_) copier_->stage().remove();
  copier_.reset();
  const auto& wishes = launch_.contract.guard;
  const store::RunFolder run(launch_.home, launch_.manifest.run_id);
  if (wishes.mode != task::GuardMode::Stage || !guard::has_stage(run)) return;
  const guard::StageFolder stage(run, launch_.manifest.workspace);
  const auto warn = [&](std::string_view what, const Error& error) {
    outcome.warnings.push_back(fmt::format("{}: {}", what, one_line(error.message, 300)));
  };
  // No lock is needed: nobody else touches the stage of a live run.
  const auto ignored = guard::seal(stage);
  if (!ignored) return warn("what it wrote in its stage could not be listed", ignored.error());
  if (!ignored->empty()) {
    outcome.warnings.push_back(
        fmt::format("ignored paths are not staged, so its writes to these are dropped: {}; to keep "
                    "such writes, create the path, name it in guard.share and write into it "
                    "without replacing it",
                    guard::name_some(*ignored)));
  }
  if (wishes.apply != task::Apply::Auto || outcome.status != task::Status::Success) return;
  if (!guard::has_stage(run)) return;
  if (const auto applied = apply_unasked(stage, !ignored->empty(), outcome); !applied)
    warn("not every staged write could be applied", applied.error());
}

}  // namespace palms::keeper
