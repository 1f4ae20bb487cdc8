// Variables that a client withholds from a server unless its config hands them over.
#pragma once

#include <string_view>

namespace palms::mcp {

constexpr std::string_view passed_variable_prefix = "PALMS_PASS_";

// Makes NAME of each PALMS_PASS_NAME that is not empty. Call it before any thread starts.
void adopt_passed_variables();

}  // namespace palms::mcp
