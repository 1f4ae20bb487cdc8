#include "os/places.hpp"

#include "base/text.hpp"
#include "os/path.hpp"
#include "os/system.hpp"

namespace palms::os {
namespace {

std::string folder_from(const char* name, std::string_view under_home) {
  auto folder = variable(name);
  return is_absolute(folder) ? folder : join(home_folder(), under_home);
}

}  // namespace

std::string xdg_config_folder() {
  return folder_from("XDG_CONFIG_HOME", ".config");
}

std::string user_data_folder() {
  return folder_from("XDG_DATA_HOME", ".local/share");
}

std::string_view program_file_name() {
  return "palms";
}

std::string hook_command(const std::string& program, std::span<const std::string> arguments) {
  return shell_quote(program) + " " + shell_join(arguments);
}

}  // namespace palms::os
