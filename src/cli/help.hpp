// The text of --help, made from the table of verbs.
#pragma once

#include <string>

#include "cli/style.hpp"
#include "cli/verbs.hpp"

namespace palms::cli {

std::string overview_help(const Style& style);
std::string verb_help(const Verb& verb, const Style& style);

}  // namespace palms::cli
