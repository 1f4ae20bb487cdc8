// The command lines that run something in a shell.
#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"
#include "os/system.hpp"

namespace palms::os {

// The arguments that run `script` in `shell`, or in the system's usual shell when that is empty.
std::vector<std::string> shell_arguments(const std::string& shell, bool login,
                                         const std::string& script, const Environment& environment,
                                         bool interactive = false);

// The arguments that run the program `arguments` with the environment of a login shell.
std::vector<std::string> login_arguments(const std::string& shell,
                                         const std::vector<std::string>& arguments,
                                         const Environment& environment);

// Errc::Unsupported where login_arguments cannot keep every argument as it is.
Result<> check_login_arguments(const std::string& shell);

// Whether that is what an agent client's shell tool runs, unless the client says otherwise.
bool clients_use_powershell();

// The path that a POSIX shell of this system means by `word`.
std::string path_from_shell(const std::string& word);

// Whether a shell answers the polite stop with a question, and then waits until its input ends.
// cmd does so in a batch file such as npm.
bool shell_asks_before_stopping();

}  // namespace palms::os
