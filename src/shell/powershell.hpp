// Lets the readers of POSIX scripts read PowerShell too.
#pragma once

#include <string>
#include <string_view>

namespace palms::shell {

// A POSIX script that names the same programs, files and processes: Set-Content becomes tee,
// Remove-Item becomes rm, and so on. It is for reading only, and must never be run.
std::string posix_reading_of(std::string_view powershell);

}  // namespace palms::shell
