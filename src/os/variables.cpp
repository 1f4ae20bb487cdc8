#include "os/variables.hpp"

#include <uv.h>

namespace palms::os {

void set_variable(const std::string& name, const std::string& value) {
  uv_os_setenv(name.c_str(), value.c_str());
}

void unset_variable(const std::string& name) {
  uv_os_unsetenv(name.c_str());
}

}  // namespace palms::os
