#include "os/places.hpp"

#include <utility>

#include "os/path.hpp"
#include "os/system.hpp"
#include "os/windows/win32.hpp"
#include "os/windows_commands.hpp"

namespace palms::os {
namespace {

// Empty when there is no home folder to fall back on.
std::string profile_folder(const char* name, std::string_view under_home) {
  if (auto folder = variable(name); is_absolute(folder)) return from_native(std::move(folder));
  const auto home = home_folder();
  return is_absolute(home) ? join(home, under_home) : std::string();
}

}  // namespace

std::string xdg_config_folder() {
  return profile_folder("XDG_CONFIG_HOME", ".config");
}

std::string application_settings_folder() {
  return profile_folder("APPDATA", "AppData/Roaming");
}

std::string user_data_folder() {
  return profile_folder("LOCALAPPDATA", "AppData/Local");
}

std::string_view program_file_name() {
  return "palms.exe";
}

bool supports_shell_prefix() {
  return false;
}

// Clients differ in the shell that runs a hook, and only a bare path suits them all.
std::string hook_command(const std::string& program, std::span<const std::string> arguments) {
  const auto path = from_native(program);
  const auto shortened = join(short_path(parent_of(path)), file_name_of(path));
  const bool shorten = !windows::needs_no_quotes(path) && windows::needs_no_quotes(shortened);
  return windows::hook_line(shorten ? shortened : path, arguments);
}

}  // namespace palms::os
