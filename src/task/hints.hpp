// Guesses from text that only ever add a notice, a warning or a word of advice.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "task/contract.hpp"

namespace palms::task {

// Whether text with no newline after it reads like a request for input.
bool looks_like_prompt(std::string_view line);

// Whether a command that ended with this output seems to have asked for input and got none.
bool missed_input(std::string_view open_line, std::string_view latest_line);

// A program in the command or among `running` that works somewhere else, such as ssh; or nothing.
std::string remote_program(const Contract& contract, const std::vector<std::string>& running);

}  // namespace palms::task
