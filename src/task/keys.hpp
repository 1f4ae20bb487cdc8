#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace palms::task {

// What a terminal sends for a key such as "enter", "up" or "ctrl-c" (also "C-c" and "^C").
Result<std::string> key_bytes(std::string_view name);

}  // namespace palms::task
