// A stage is a folder and no sandbox. These are warnings of the plain ways past it.
#pragma once

#include <string>
#include <vector>

#include "guard/stage/entry.hpp"
#include "task/contract.hpp"

namespace palms::guard {

std::vector<std::string> outside_path_warnings(const std::string& workspace,
                                               const task::Contract& contract,
                                               const Entries& entries);

}  // namespace palms::guard
