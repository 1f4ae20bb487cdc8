// Asks git about a workspace. It takes no index lock, fetches nothing, and runs none of the
// repository's hooks, filters or file monitor.
#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"
#include "os/helper.hpp"

namespace palms::guard {

// `arguments` start with git's command, such as "ls-files". Errc::NotFound without git. An exit
// code of 1, which is git's "no", is a result; a higher one is an error in git's own words.
Result<os::HelperResult> run_git(const std::string& workspace,
                                 const std::vector<std::string>& arguments,
                                 const os::HelperOptions& options = {});

// What git printed, or nothing after any failure.
std::string git_output(const std::string& workspace, const std::vector<std::string>& arguments);

// The nearest folder at or above `folder` that has a .git. Empty when there is none.
std::string repository_over(const std::string& folder);

// Whether the absolute `path` is in .git, or untracked and ignored. False where git cannot tell.
bool is_ignored(const std::string& path, Millis timeout);

// Whether the repository over `folder` has a file with this content, in any commit, stash or index.
bool git_has_content(const std::string& folder, const std::string& content);

}  // namespace palms::guard
