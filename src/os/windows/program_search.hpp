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

// The newest one; empty when there is none.
std::string locate_powershell(const Environment& environment);

// "bash" or "sh" on PATH, else Git's, and never WSL's. When there is none, where Git's would be.
std::string locate_posix_shell(const std::string& name, const Environment& environment);

}  // namespace palms::os
