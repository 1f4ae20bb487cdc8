#include "guard/stage/apply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/hash.hpp"
#include "guard/workspace/paths.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::guard {
namespace {

// What is deleted goes first, from the inside out; the rest follows from the outside in. A selected
// path brings along the folders above it that come or go.
std::vector<Change> in_order_of_work(const Changes& pending, const Selection& selection) {
  const auto is_wanted = [&](const Change& change) {
    const bool only_its_mode = change.base.kind == change.staged.kind;
    const bool makes_room = change.implied || change.staged.kind == Entry::Kind::Folder;
    return is_selected(selection, change.path) ||
           (makes_room && !only_its_mode && std::ranges::any_of(selection, [&](const auto& path) {
              return is_inside(change.path, path);
            }));
  };
  std::vector<Change> order;
  for (const auto& [path, change] : std::views::reverse(pending)) {
    if (change.staged.kind == Entry::Kind::Absent && is_wanted(change)) order.push_back(change);
  }
  for (const auto& [path, change] : pending) {
    if (change.staged.kind != Entry::Kind::Absent && is_wanted(change)) order.push_back(change);
  }
  return order;
}

// One call's work on a stage.
class Settlement {
 public:
  Settlement(const StageFolder& stage, Changes pending)
      : stage_(stage), pending_(std::move(pending)) {
    for (const auto& [path, change] : pending_) {
      if (change.begun) remove_drafts_beside(stage_, path);
    }
  }

  const Changes& pending() const { return pending_; }

  Result<> apply(const Change& change, ApplyMode care, const FileChanger& change_file) {
    const auto step = plan_step(stage_, pending_, change, care);
    if (!step) return hold_up(change, step.error());
    if (!step->needed) return settle(change);
    if (step->wanted.kind == Entry::Kind::Absent && holds_something(change, *step)) {
      if (has_path_inside(pending_, change.path)) return {};
      done_.folders_left.push_back(change.path);
      return settle(change);
    }
    PALMS_TRY(stage_.note_begun(change, hash_of(step->content ? *step->content : std::string())));
    const auto made = carry_out(stage_, change.path, *step, change_file);
    return made ? settle(change) : hold_up(change, made.error());
  }

  Result<> settle(const Change& change) {
    PALMS_TRY(stage_.note_settled(change));
    if (!change.implied) done_.paths.push_back(change.path);
    pending_.erase(change.path);
    return {};
  }

  Settled finish() {
    if (std::ranges::all_of(pending_, [](const auto& item) { return item.second.implied; }))
      stage_.remove();
    std::ranges::sort(done_.paths);
    return std::move(done_);
  }

 private:
  bool holds_something(const Change& change, const Step& step) const {
    if (step.found.kind != Entry::Kind::Folder) return false;
    const auto names = os::names_in(os::join(stage_.workspace(), change.path));
    return names && !names->empty();
  }

  Result<> hold_up(const Change& change, const Error& error) {
    if (!change.implied) done_.obstacles.push_back({change.path, error.message});
    return {};
  }

  const StageFolder& stage_;
  Changes pending_;
  Settled done_;
};

}  // namespace

bool is_selected(const Selection& selection, const std::string& path) {
  return selection.empty() || std::ranges::any_of(selection, [&](const std::string& selected) {
           return selected == path || is_inside(selected, path);
         });
}

std::vector<Obstacle> obstacles_to(const StageFolder& stage, const Changes& pending) {
  std::vector<Obstacle> obstacles;
  for (const auto& [path, change] : pending) {
    if (change.implied) continue;
    if (const auto step = plan_step(stage, pending, change, ApplyMode::DryRun); !step)
      obstacles.push_back({path, step.error().message});
  }
  return obstacles;
}

Result<Settled> apply_stage(const StageFolder& stage, const Selection& selection, ApplyMode care,
                            const FileChanger& change_file) {
  if (entry_at(stage.workspace()).value_or(Entry()).kind != Entry::Kind::Folder) {
    return fail(Errc::NotFound, fmt::format("the workspace {} is gone; the staged files are in {}",
                                            stage.workspace(), stage.copy()));
  }
  auto pending = stage.pending();
  if (!pending) return fail(pending.error());
  Settlement settlement(stage, std::move(*pending));
  for (const auto& change : in_order_of_work(settlement.pending(), selection))
    PALMS_TRY(settlement.apply(change, care, change_file));
  return settlement.finish();
}

Result<Settled> discard_stage(const StageFolder& stage, const Selection& selection) {
  const auto pending = stage.pending();
  // Discarding everything needs neither a readable stage nor room on the disk.
  if (!pending && !selection.empty()) return fail(pending.error());
  Settlement settlement(stage, pending.value_or(Changes()));
  Settled all;
  for (const auto& [path, change] : Changes(settlement.pending())) {
    if (!change.implied) all.paths.push_back(path);
    if (!selection.empty() && is_selected(selection, path)) PALMS_TRY(settlement.settle(change));
  }
  if (!selection.empty()) return settlement.finish();
  stage.remove();
  return all;
}

}  // namespace palms::guard
