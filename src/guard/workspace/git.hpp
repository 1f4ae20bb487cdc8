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

// Whether the absolute `path` is in .git, or untracked and ignored. False where git cannot tell.
bool is_ignored(const std::string& workspace, const std::string& path, Millis timeout);

}  // namespace palms::guard
