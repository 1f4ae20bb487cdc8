// Which file a command names. For use inside os/, on Windows.
#pragma once

#include <string>
#include <string_view>

#include "os/system.hpp"

namespace palms::os {

// Whether `name` is a path, which is not looked up in PATH.
bool names_a_path(std::string_view name);

// The file that `name` means to a command in `folder`; empty when there is none.
std::string locate_program(const std::string& name, const Environment& environment,
                           std::string_view folder);

}  // namespace palms::os
