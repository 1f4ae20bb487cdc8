#include "os/shell.hpp"

#include "os/path.hpp"
#include "os/windows/program_search.hpp"
#include "os/windows/win32.hpp"
#include "os/windows_commands.hpp"

namespace palms::os {

std::vector<std::string> shell_arguments(const std::string& shell, bool login,
                                         const std::string& script, const Environment& environment,
                                         bool interactive) {
  auto chosen = shell;
  for (const auto* name : {"pwsh.exe", "powershell.exe"}) {
    if (chosen.empty()) chosen = locate_program(name, environment, system_folder());
  }
  if (chosen.empty()) chosen = join(system_folder(), "cmd.exe");
  return windows::script_arguments(chosen, login, script, interactive);
}

Result<> check_login_arguments(const std::string& shell) {
  if (!shell.empty() && windows::dialect_of(shell) == windows::Dialect::Posix) return {};
  return fail(
      Errc::Unsupported,
      "login cannot be used with command on Windows, because PowerShell and cmd do not pass "
      "every argument on unchanged; use script");
}

}  // namespace palms::os
