#pragma once

#include <string>
#include <string_view>

namespace palms::os {

// The form in which resolved paths are compared: equal where this system takes them for one file.
std::string comparable(std::string_view path);

}  // namespace palms::os
