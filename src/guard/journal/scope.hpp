// Lets the many calls with nothing to guard stay out of the journal. An empty file stands for each
// workspace and caller that the journal has business with; it is made and removed only inside the
// journal's transactions.
#pragma once

#include <string>

#include "store/home.hpp"

namespace palms::guard {

// The files in a workspace, and those that a caller edited anywhere. Either may be empty.
struct Scope {
  std::string workspace;
  std::string caller;
};

// Whether the journal follows a file, or has a conflict, in this scope. It costs a stat for each.
bool has_business(const store::Home& home, const Scope& scope);

// The same for any scope at all, in one stat.
bool has_any_business(const store::Home& home);

Result<> open_business(const store::Home& home, const Scope& scope);
void close_business(const store::Home& home, const Scope& scope);
void close_all_business(const store::Home& home);

// A path is in the workspace when it sorts after `above` and before `below`.
struct PathBounds {
  std::string above;
  std::string below;
};
PathBounds bounds_of(const std::string& workspace);

}  // namespace palms::guard
