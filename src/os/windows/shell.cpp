#include "os/shell.hpp"

#include "base/text.hpp"
#include "os/path.hpp"
#include "os/windows/program_search.hpp"
#include "os/windows/win32.hpp"
#include "os/windows_commands.hpp"
#include "os/windows_paths.hpp"

namespace palms::os {

std::vector<std::string> shell_arguments(const std::string& shell, bool login,
                                         const std::string& script, const Environment& environment,
                                         bool interactive) {
  auto chosen = shell.empty() ? locate_powershell(environment) : shell;
  if (const auto name = lower_ascii(shell);
      name == "bash" || name == "bash.exe" || name == "sh" || name == "sh.exe") {
    chosen = locate_posix_shell(name, environment);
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

bool clients_use_powershell() {
  return true;
}

std::string path_from_shell(const std::string& word) {
  return windows::from_git_bash(word);
}

bool shell_asks_before_stopping() {
  return true;
}

}  // namespace palms::os
