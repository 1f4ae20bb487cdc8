#include "os/places.hpp"

#include "os/path.hpp"
#include "os/system.hpp"

namespace palms::os {

std::string application_settings_folder() {
  return join(home_folder(), "Library/Application Support");
}

// The scripts have been seen only on Linux.
bool supports_shell_prefix() {
  return false;
}

}  // namespace palms::os
