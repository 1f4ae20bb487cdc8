// The flags of `run` and `start`. They follow from the table of contract fields, and become the
// same JSON request that a file or an MCP call would hold, so one set of checks serves all three.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/syntax.hpp"
#include "task/contract.hpp"
#include "task/fields.hpp"

namespace palms::cli {

// --spec, and a flag for each field.
std::vector<Flag> contract_flags(std::span<const task::Field> fields = task::contract_fields());

// The flag that other tools call by this name, such as "name"; else nothing.
std::string contract_flag_guessed_as(std::string_view word);

// `request` with the flags and the command laid over it. A list replaces the request's, and
// variables are added to its own.
Result<Json> with_flags(Json request, const Arguments& arguments,
                        std::span<const task::Field> fields = task::contract_fields());

// Reads the file of --spec, if any, and checks the whole.
Result<task::Contract> contract_from(const Arguments& arguments);

}  // namespace palms::cli
