#include "guard/stage/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/hash.hpp"
#include "guard/stage/copy.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "textdiff/merge.hpp"

namespace palms::guard {
namespace {

constexpr std::size_t most_merged_bytes = std::size_t{16} << 20;

tl::unexpected<Error> collision(std::string why) {
  return fail(Errc::Exists, std::move(why));
}

class Planner {
 public:
  Planner(const StageFolder& stage, const Changes& pending, const Change& change, ApplyMode care)
      : stage_(stage), pending_(pending), change_(change), care_(care) {}

  Result<Step> plan() {
    const auto found = find();
    if (!found) return fail(found.error());
    step_.found = *found;
    step_.wanted = change_.staged;
    if (found->kind == Other) return collision("the workspace has a special file there");
    if (found->kind == File && care_ == ApplyMode::DryRun && found->stamp == change_.base.stamp)
      return step_;
    PALMS_TRY(read_contents());
    if (found->kind == change_.staged.kind) {
      PALMS_TRY(plan_same_kind());
    } else {
      PALMS_TRY(plan_other_kind());
    }
    return std::move(step_);
  }

 private:
  using enum Entry::Kind;

  std::string whole(const std::string& path) const { return os::join(stage_.workspace(), path); }

  // Looks at each folder on the way, so that no link is followed.
  Result<Entry> find() const {
    const auto& path = change_.path;
    for (auto end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
      const auto folder = path.substr(0, end);
      auto entry = entry_at(whole(folder));
      if (!entry || entry->kind == Absent) return entry;
      if (entry->kind == Folder) continue;
      const bool already_gone = entry->kind == File && change_.staged.kind == Absent;
      if (already_gone || will_be_a_folder(folder)) return Entry();
      return collision(fmt::format("{} is now {}", folder, name_of(entry->kind)));
    }
    return entry_at(whole(path));
  }

  bool will_be_a_folder(const std::string& path) const {
    const auto outer = pending_.find(path);
    return care_ == ApplyMode::DryRun && outer != pending_.end() &&
           outer->second.staged.kind == Folder && plan_step(stage_, pending_, outer->second, care_);
  }

  Result<> read_contents() {
    if (step_.found.kind == File) {
      auto current = read_snapshot(whole(change_.path), max_stage_bytes);
      if (!current) return fail(current.error());
      auto base = content_in(stage_.base(), change_.path, change_.base);
      if (!base) return fail(base.error());
      if (!current->content) return collision("it is being changed");
      step_.current = std::move(*current);
      base_ = std::move(*base);
    } else if (care_ == ApplyMode::DryRun) {
      return {};
    }
    auto staged = content_in(stage_.copy(), change_.path, change_.staged);
    if (!staged) return fail(staged.error());
    step_.content = std::move(*staged);
    return {};
  }

  bool is_as_copied() const {
    return step_.found.kind == change_.base.kind && step_.found.target == change_.base.target &&
           step_.current.content == base_;
  }

  Result<> plan_same_kind() {
    const auto& found = step_.found;
    auto& wanted = step_.wanted;
    const int changed_bits = change_.base.kind == found.kind ? change_.base.mode ^ wanted.mode : 0;
    wanted.mode = (found.mode & ~changed_bits) | (wanted.mode & changed_bits);
    if (care_ != ApplyMode::Overrule && !is_as_copied()) {
      if (found.target != wanted.target) return collision("both changed where the link leads");
      if (found.kind == File) PALMS_TRY(merge_contents());
    }
    step_.needed = wanted.mode != found.mode || wanted.target != found.target ||
                   step_.content != step_.current.content;
    return {};
  }

  Result<> merge_contents() {
    const auto& ours = *step_.current.content;
    auto& theirs = *step_.content;
    // An interrupted attempt may have merged it, and a second merge could double a line.
    if (ours == theirs || base_ == theirs || change_.begun == hash_of(ours)) {
      theirs = ours;
      return {};
    }
    if (!base_) return collision("both created it");
    if (std::max({base_->size(), ours.size(), theirs.size()}) > most_merged_bytes)
      return collision("both changed it, and it is too large to merge");
    auto merged = textdiff::merge_texts(*base_, ours, theirs);
    if (!merged) return fail(merged.error());
    theirs = std::move(*merged);
    return {};
  }

  Result<> plan_other_kind() const {
    const auto found = step_.found.kind;
    const auto base = change_.base.kind;
    const auto staged = change_.staged.kind;
    // Where a folder comes or goes, the old entry is deleted and a new one made. The user, or an
    // interrupted attempt, may have done the first half.
    const bool halfway = found == Absent && base != staged && (base == Folder || staged == Folder);
    if (care_ != ApplyMode::Overrule && !halfway && !is_as_copied()) {
      if (found == Absent) return collision("it was deleted, and the run changed it");
      if (staged == Absent) return collision("it was changed, and the run deleted it");
      return collision(fmt::format("{} {}, and the run made it {}",
                                   found == base ? "it was changed as" : "it is now",
                                   name_of(found), name_of(staged)));
    }
    if (found == Folder && staged != Absent) return check_will_be_empty(change_.path);
    return {};
  }

  Result<> check_will_be_empty(const std::string& folder) const {
    const auto names = os::names_in(whole(folder));
    if (!names) return fail(names.error());
    for (const auto& name : *names) {
      const auto path = os::join(folder, name);
      const auto inner = pending_.find(path);
      if (inner == pending_.end() ||
          !plan_step(stage_, pending_, inner->second, ApplyMode::DryRun)) {
        return collision(fmt::format("the run made it {}, and the folder still holds {}",
                                     name_of(change_.staged.kind), path));
      }
      if (entry_at(whole(path)).value_or(Entry()).kind == Folder)
        PALMS_TRY(check_will_be_empty(path));
    }
    return {};
  }

  const StageFolder& stage_;
  const Changes& pending_;
  const Change& change_;
  ApplyMode care_;
  Step step_;
  Content base_;  // read only when the workspace has a file to compare it with
};

}  // namespace

Result<Step> plan_step(const StageFolder& stage, const Changes& pending, const Change& change,
                       ApplyMode care) {
  return Planner(stage, pending, change, care).plan();
}

Result<Content> content_in(const std::string& tree, const std::string& path, const Entry& entry) {
  if (entry.kind != Entry::Kind::File) return Content();
  const auto file = os::join(tree, path);
  auto snapshot = read_snapshot(file, max_stage_bytes);
  if (!snapshot) return fail(snapshot.error());
  if (!snapshot->content) return fail(Errc::Damaged, fmt::format("{} is missing", file));
  return std::move(snapshot->content);
}

}  // namespace palms::guard
