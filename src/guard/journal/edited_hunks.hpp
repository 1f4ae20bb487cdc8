// Follows edits through the later versions of a file, and judges whether one of those lost them.
//
// A mark is one hunk of an edit: where its lines are now, and what stood there before it. It moves
// with its lines, and grows when a later change overlaps it. So the text after an edit is always
// the newest text of its hunk, and a mark whose hunk is as it was before is dropped.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/time.hpp"
#include "guard/journal/nearness.hpp"
#include "textdiff/diff.hpp"

namespace palms::guard {

struct Edit {
  WallTime at;
  bool hooked = false;
  std::string caller;
  std::int64_t base = 0;  // the kept version before it
};

struct EditedHunk {
  textdiff::Range lines;
  std::string before;
  Edit edit;
  bool moves = false;  // its lines only changed their place in the file
};

// The step from one version to the next. The texts must outlive it; a missing file is empty.
class Revision {
 public:
  Revision(std::string_view from, std::string_view to);

  // Each takes marks of the old version. `mark` is one of `all`.
  Nearness judge(const EditedHunk& mark, const std::vector<EditedHunk>& all);
  std::optional<EditedHunk> carry(const EditedHunk& mark) const;
  std::vector<EditedHunk> carry(const std::vector<EditedHunk>& marks) const;

  // This step as an edit: the marks of its first `limit` hunks.
  std::vector<EditedHunk> marks(const Edit& edit, std::size_t limit);

 private:
  textdiff::Hunk reach(textdiff::Range lines, bool with_neighbours) const;
  textdiff::Range with_look_alikes(textdiff::Range lines, const EditedHunk& mark) const;
  std::string undone(const std::vector<const EditedHunk*>& marks, textdiff::Range area) const;
  std::vector<const EditedHunk*> marks_of(const Edit& edit,
                                          const std::vector<EditedHunk>& all) const;
  bool only_reformats(const Edit& edit, const std::vector<EditedHunk>& all);
  Nearness judge_within(textdiff::Hunk area, const EditedHunk& mark);
  int gain_of(std::string_view line);
  bool is_move(const textdiff::Hunk& hunk);
  bool was_only_moved(const EditedHunk& mark);
  bool moves_back(const Edit& edit, const std::vector<EditedHunk>& all);

  textdiff::Lines from_;
  textdiff::Lines to_;
  std::vector<textdiff::Hunk> hunks_;
  std::unordered_map<std::string_view, int> gained_;    // by line; counted when first needed
  std::optional<WholeChange> whole_;                    // made when first needed
  std::unordered_map<std::int64_t, bool> moved_back_;   // by the base of an edit
  std::unordered_map<std::int64_t, bool> reformatted_;  // the same
  std::size_t judged_bytes_ = 0;
};

// Of the marks that a version lost, the one whose `base` the writer most likely read.
struct LostHunk {
  EditedHunk mark;
  std::int64_t margin = 0;
};
const EditedHunk& first_lost(const std::vector<LostHunk>& lost);

// Whether `now` has every change that made `edited` of `base`.
bool has_edit(std::string_view now, std::string_view base, std::string_view edited);

}  // namespace palms::guard
