// Tells apart the keys in what a terminal sends.
#pragma once

#include <string_view>
#include <vector>

namespace palms::cli {

// Each is one character or one escape sequence. Together they are all of `bytes`.
std::vector<std::string_view> split_keys(std::string_view bytes);

}  // namespace palms::cli
