// Shortens a line on character boundaries, with "…" wherever something was left out.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace palms::output {

// At most `max_bytes` of `line`: the part from a little before `position` on.
std::string clip_around(std::string_view line, std::size_t position, std::size_t max_bytes);

// At most `max_bytes` of `line`: its start, and then its end or, where that would lose the first
// word that speaks of trouble, the part around that word.
std::string clip_line(std::string_view line, std::size_t max_bytes);

}  // namespace palms::output
