// How the help shows the flag of a contract field.
#pragma once

#include <string_view>

#include "task/fields.hpp"

namespace palms::cli {

// What stands for its value, such as "TIME". Empty for a switch.
std::string_view placeholder_of(const task::Field& field);

// The heading above it.
std::string_view section_of(const task::Field& field);

std::string_view meaning_of(const task::Field& field);

}  // namespace palms::cli
