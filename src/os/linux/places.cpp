#include "os/places.hpp"

namespace palms::os {

std::string application_settings_folder() {
  return xdg_config_folder();
}

bool supports_shell_prefix() {
  return true;
}

}  // namespace palms::os
