// Reads a verb's command line. Values, operands and the command keep every byte.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/arguments.hpp"
#include "cli/syntax.hpp"

namespace palms::cli {

// `words` are those after the verb. With --help among them, the operands are not counted.
Result<Arguments> parse_arguments(std::string_view verb, const Syntax& syntax,
                                  std::span<const std::string> words);

}  // namespace palms::cli
