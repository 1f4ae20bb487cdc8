// Lists what is not ignored in a tree. It follows no link, and gives up as soon as it is over its
// limits.
//
// PALMS reads the .gitignore files itself, since the copy has no repository to ask and a workspace
// need not have one. Git, where present, adds the tracked files and the rules from outside the
// tree.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "guard/stage/entry.hpp"

namespace palms::guard {

struct SurveyPlan {
  std::string root;
  bool is_copy = false;           // PALMS's own, so what is unreadable can be made readable
  std::string outer_rules;        // as in a .gitignore above the root
  std::set<std::string> kept;     // listed even if ignored
  std::set<std::string> skipped;  // neither listed nor reported
  std::uint64_t max_files = 0;    // links count, and there may be as many folders
  std::uint64_t max_bytes = 0;
};

struct Survey {
  Entries entries;
  std::vector<std::string> ignored;  // of a folder, only the folder
  std::vector<std::string> unreadable;
};

// Errc::BadInput past a limit, with a phrase such as "more than 20,000 files".
Result<Survey> survey(SurveyPlan plan);

// The user's and the repository's own exclusions. Empty without a repository.
std::string outer_rules_of(const std::string& workspace);

}  // namespace palms::guard
