#include "guard/journal/loss.hpp"

#include <algorithm>
#include <utility>

#include "guard/journal/pieces.hpp"

namespace palms::guard {
namespace {

constexpr std::size_t most_compared_bytes = std::size_t{4} << 20;

// Short of a clear measure, only a finite run that nothing else can stand in for is reported.
std::optional<task::Conflict::Kind> kind_of_loss(const Nearness& nearness, const Edit& edit,
                                                 const Blame& blame) {
  // No text is nearer to the shorter one, though nothing of that is back: a line that was first
  // commented out and then deleted.
  if (nearness.dropped && !edit.hooked) return std::nullopt;
  if (nearness.side == NearerTo::Before) return blame.kind;
  if (blame.servers || blame.kind != task::Conflict::Kind::Overwritten) return std::nullopt;
  if (nearness.side == NearerTo::PartlyBefore) return blame.kind;
  // A tool that sorts lines had read the old text, or a person has typed the same again.
  if (nearness.side == NearerTo::BeforeElsewhere) return task::Conflict::Kind::Suspected;
  // Both rewrote the same words, or a person has changed the agent's edit.
  if (nearness.erased && blame.names_file) return task::Conflict::Kind::Suspected;
  return std::nullopt;
}

void add_to_loss(Loss& loss, task::Conflict::Kind kind, const Edit& edit, const Blame& blame) {
  if (kind == task::Conflict::Kind::Overwritten) loss.kind = kind;
  loss.run_ids.insert(blame.run_ids.begin(), blame.run_ids.end());
  if (!edit.caller.empty()) loss.editors.insert(edit.caller);
}

}  // namespace

Judgement judge_write(Revision& revision, const std::vector<EditedHunk>& marks, bool gone,
                      const std::function<std::optional<Blame>(const Edit&)>& blame) {
  Judgement judgement;
  std::vector<LostHunk> replaced;
  for (const auto& mark : marks) {
    const auto nearness = gone ? Nearness{NearerTo::Before} : revision.judge(mark, marks);
    const auto side = nearness.side;
    const bool stands = side == NearerTo::After && !nearness.erased;
    const auto blamed = stands ? std::nullopt : blame(mark.edit);
    // Once a write is known to be stale, it cannot have meant to replace these either.
    if (blamed) replaced.push_back({mark, nearness.margin});
    const auto kind = blamed ? kind_of_loss(nearness, mark.edit, *blamed) : std::nullopt;
    if (blamed && kind) {
      auto& loss = judgement.loss ? *judgement.loss : judgement.loss.emplace();
      add_to_loss(loss, *kind, mark.edit, *blamed);
      continue;
    }
    auto carried = side == NearerTo::Before ? std::nullopt : revision.carry(mark);
    if (!carried) continue;
    // The newest edit of this hunk is now one that no hook saw.
    if (!stands) carried->edit.hooked = false;
    judgement.marks.push_back(std::move(*carried));
  }
  if (!judgement.loss) return judgement;
  auto& loss = *judgement.loss;
  loss.base = first_lost(replaced).edit.base;
  for (const auto& mark : marks) {
    const auto base = mark.edit.base;
    if (base < loss.base && !loss.older_bases.contains(base) && blame(mark.edit))
      loss.older_bases.insert(base);
  }
  return judgement;
}

std::int64_t version_read(const Loss& loss, std::string_view written,
                          const std::function<std::string(std::int64_t)>& text_of_version) {
  if (loss.older_bases.empty()) return loss.base;
  std::size_t compared_bytes = 0;
  const auto distance_from = [&](std::int64_t version) {
    const auto text = text_of_version(version);
    compared_bytes += text.size() + written.size();
    return std::pair(distance_by(visible_triples, text, written),
                     distance_by(byte_triples, text, written));
  };
  auto nearest = std::pair(distance_from(loss.base), loss.base);
  for (const auto base : loss.older_bases) {
    if (compared_bytes > most_compared_bytes) break;
    nearest = std::min(nearest, std::pair(distance_from(base), base));
  }
  return nearest.second;
}

}  // namespace palms::guard
