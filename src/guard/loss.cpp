#include "guard/loss.hpp"

#include <algorithm>

namespace palms::guard {
namespace {

// Where the measures half agree, only a finite run that nothing else can stand in for is reported.
bool counts_as_lost(NearerTo side, const Blame& blame) {
  return side == NearerTo::Before || (side == NearerTo::PartlyBefore && !blame.servers &&
                                      blame.kind == task::Conflict::Kind::Overwritten);
}

void add_to_loss(Loss& loss, const Edit& edit, const Blame& blame) {
  if (blame.kind == task::Conflict::Kind::Overwritten) loss.kind = blame.kind;
  loss.run_ids.insert(blame.run_ids.begin(), blame.run_ids.end());
  if (!edit.caller.empty()) loss.editors.insert(edit.caller);
}

}  // namespace

Judgement judge_write(Revision& revision, const std::vector<Mark>& marks, bool gone,
                      const std::function<std::optional<Blame>(const Edit&)>& blame) {
  Judgement judgement;
  std::vector<LostMark> replaced;
  for (const auto& mark : marks) {
    const auto nearness = gone ? Nearness{NearerTo::Before} : revision.judge(mark);
    const auto side = nearness.side;
    const auto blamed = side == NearerTo::After ? std::nullopt : blame(mark.edit);
    // Once a write is known to be stale, it cannot have meant to replace these either.
    if (blamed) replaced.push_back({mark, nearness.margin});
    if (blamed && counts_as_lost(side, *blamed)) {
      add_to_loss(judgement.loss ? *judgement.loss : judgement.loss.emplace(), mark.edit, *blamed);
      continue;
    }
    auto carried = side == NearerTo::Before ? std::nullopt : revision.carry(mark);
    if (!carried) continue;
    // The newest edit of this hunk is now one that no hook saw.
    if (side != NearerTo::After) carried->edit.hooked = false;
    judgement.marks.push_back(std::move(*carried));
  }
  if (judgement.loss) judgement.loss->base = first_lost(replaced).edit.base;
  return judgement;
}

}  // namespace palms::guard
