// Writes to the standard streams. Nothing is buffered, so what was printed has been flushed.
#pragma once

#include <string>
#include <string_view>

#include "base/json_fwd.hpp"
#include "base/result.hpp"

namespace palms::cli {

Result<> print(std::string_view text);
// Whether print failed because its reader has had enough, as `head` does.
bool is_reader_gone(const Error& error);

// To stderr, where a failure has nowhere to be reported.
void print_aside(std::string_view text);

std::string json_line(const Json& object);

}  // namespace palms::cli
