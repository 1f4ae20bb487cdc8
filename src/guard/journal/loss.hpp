// The rule of the journal, pure: what a version that no hook saw did to the edits before it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "guard/journal/blame.hpp"
#include "guard/journal/edited_hunks.hpp"

namespace palms::guard {

struct Loss {
  task::Conflict::Kind kind = task::Conflict::Kind::Suspected;
  std::int64_t base = 0;               // the kept version that the writer most likely read
  std::set<std::int64_t> older_bases;  // of edits that seem to stand, and that it may not have read
  std::set<std::string> run_ids;
  std::set<std::string> editors;
};

struct Judgement {
  std::optional<Loss> loss;       // of edits that count against some run
  std::vector<EditedHunk> marks;  // those that live on in the new version
};

// `gone` says that the new version is an empty file, or none at all.
Judgement judge_write(Revision& revision, const std::vector<EditedHunk>& marks, bool gone,
                      const std::function<std::optional<Blame>(const Edit&)>& blame);

// Of `loss.base` and its older bases, the one that differs least from what was written. A merge
// from too new a base would drop an edit without a word.
std::int64_t version_read(const Loss& loss, std::string_view written,
                          const std::function<std::string(std::int64_t)>& text_of_version);

}  // namespace palms::guard
