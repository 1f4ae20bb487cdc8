// How a command is written for Windows, where a process gets one line and splits it by itself. All
// of this is text alone, so that it is tested on every system. An argument arrives as it was given,
// or is refused.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace palms::os::windows {

// The line from which the C runtime reads `arguments` back. One argument after cmd's /c is a
// script, and is passed as it stands.
Result<std::string> command_line(std::span<const std::string> arguments);

// Refuses an absolute path that cmd cannot have as its working folder.
Result<> check_cmd_folder(std::string_view folder);

bool is_batch_file(std::string_view path);
// The line for cmd.exe that runs the .cmd or .bat file `path`.
Result<std::string> batch_line(std::string_view path, std::span<const std::string> arguments);

// The files that a command's name may mean, in the order in which they are tried.
std::vector<std::string> program_names(const std::string& name, std::string_view pathext);

enum class Dialect { PowerShell, Cmd, Posix };
Dialect dialect_of(std::string_view shell);

// They make the shell print UTF-8 text, and exit with the code of the script's last command.
std::vector<std::string> script_arguments(const std::string& shell, bool login,
                                          const std::string& script, bool interactive);

// Refuses the last of script_arguments where the PowerShell in the file `shell` is too old for it.
Result<> check_powershell_script(std::string_view shell, std::string_view argument);

// Whether PowerShell, cmd and bash all take `word` for itself.
bool needs_no_quotes(std::string_view word);
// Bare where all three shells read it alike, and otherwise quoted for PowerShell and bash.
std::string hook_line(const std::string& program, std::span<const std::string> arguments);

// The name of the exception that an exit code stands for; empty for an ordinary code.
std::string_view exception_name(std::uint32_t code);

}  // namespace palms::os::windows
