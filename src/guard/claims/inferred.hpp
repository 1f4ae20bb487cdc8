// Inferred claims: the existing files that a command names, itself or inside a script that it runs.
// It reads text and runs nothing, so a name that the command computes is missed.
#pragma once

#include <string>
#include <vector>

#include "task/contract.hpp"

namespace palms::guard {

// Resolved paths inside `workspace`, sorted, without the scripts themselves. It reads the first
// 256 KiB of the command and of 8 scripts, and looks up 20,000 names. `contract.cwd` is absolute.
std::vector<std::string> files_named_by(const task::Contract& contract,
                                        const std::string& workspace);

}  // namespace palms::guard
