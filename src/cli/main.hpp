// The command line: picks the verb, and turns an error into a message and exit code 125.
#pragma once

#include <span>
#include <string>

#include "base/result.hpp"

namespace palms::cli {

// `words` are the program's arguments, without its name. Both return the exit code.
int run_command_line(std::span<const std::string> words);
int report_error(const Error& error, std::span<const std::string> words);

}  // namespace palms::cli
