#pragma once

#include <string>

#include "base/result.hpp"

namespace palms::os {

// To a new file, with the mode and the time of the last change. It shares blocks where it can.
Result<> copy_file(const std::string& from, const std::string& to);

}  // namespace palms::os
