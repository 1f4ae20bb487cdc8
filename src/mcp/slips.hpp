// Turns the arguments that a model sends into those that it means.
#pragma once

#include <span>

#include "base/json_fwd.hpp"
#include "mcp/arguments.hpp"

namespace palms::mcp {

// Drops what only fills an optional field, and puts a value that has a well-known other name or
// place where it belongs. Whatever is in doubt stays, to be refused.
Json as_meant(Json arguments, std::span<const Parameter> parameters, bool takes_contract);

}  // namespace palms::mcp
