// Says whether a later text is nearer to the text before an edit or to the text after it.
//
// Texts are compared by their words, and by their runs of three characters. Neither measure sees
// layout or the case of letters, unless the edit changed nothing else, so a formatter moves no text
// towards either side. Both take linear time.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "guard/journal/pieces.hpp"

namespace palms::guard {

enum class NearerTo {
  After,
  Neither,
  PartlyBefore,  // by one measure, and the other does not decide
  Before,
  BeforeElsewhere,  // deleted lines are back, but not where they were
};

struct Nearness {
  NearerTo side = NearerTo::After;
  std::int64_t margin = 0;  // towards the text before; for ranking edits of the same lines
  bool whole = true;        // each word that the edit changed is as the edit left it
  bool erased = false;      // the edit added words, and none of them is left
  bool dropped = false;     // the edit only added to some lines, and those are now gone
};

Nearness nearness_of(std::string_view later, std::string_view before, std::string_view after);

// Whether lines or words that the edit put in another order mostly stand in their old order again.
// Counting words and characters cannot tell.
bool has_old_order(std::string_view later, std::string_view before, std::string_view after);

// What a step from one whole text to the next says of an edit, however the two are aligned.
class WholeChange {
 public:
  WholeChange(std::string_view from, std::string_view to);

  // The step changed only layout, case or punctuation.
  bool is_slight() const { return !unchanged_by_.empty(); }
  // The edit changed something that such a step left alone.
  bool keeps(std::string_view before, std::string_view after) const;
  // The edit deleted lines, one of them the last of its kind, and all are somewhere again.
  bool brings_back(std::string_view before, std::string_view after) const;

 private:
  std::vector<Cut> unchanged_by_;
  PieceCounts pairs_;
};

}  // namespace palms::guard
