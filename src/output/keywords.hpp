// Finds the words that may speak of trouble, at several gigabytes a second, so that only the few
// lines which hold one need a closer look.
#pragma once

#include <cstddef>
#include <string_view>

namespace palms::output {

// Where the first such word at or after `from` begins, in any case; npos when there is none.
std::size_t find_keyword(std::string_view text, std::size_t from = 0);

// A place in the first line at or after `from` that opens with a source position; or npos.
std::size_t find_source_position(std::string_view text, std::size_t from = 0);

}  // namespace palms::output
