// Lists what is not ignored in a workspace or in its copy, and gives up once it is over its limits.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "guard/stage/entry.hpp"

namespace palms::guard {

struct ListingOptions {
  std::string root;
  bool is_copy = false;           // PALMS's own, so what is unreadable can be made readable
  std::string outer_rules;        // as in a .gitignore above the root
  std::set<std::string> kept;     // listed even if ignored, as tracked files are
  std::set<std::string> skipped;  // neither listed nor reported
  std::uint64_t max_files = 0;    // links count, and there may be as many folders
  std::uint64_t max_bytes = 0;
};

struct Listing {
  Entries entries;
  std::vector<std::string> ignored;  // of a folder, only the folder
  std::vector<std::string> unreadable;
};

// Errc::BadInput past a limit, with a phrase such as "more than 20,000 files".
Result<Listing> list_tree(ListingOptions options);

}  // namespace palms::guard
