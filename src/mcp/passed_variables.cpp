#include "mcp/passed_variables.hpp"

#include "os/system.hpp"
#include "os/variables.hpp"

namespace palms::mcp {

void adopt_passed_variables() {
  for (const auto& [name, value] : os::environment()) {
    if (!name.starts_with(passed_variable_prefix)) continue;
    os::unset_variable(name);
    if (!value.empty()) os::set_variable(name.substr(passed_variable_prefix.size()), value);
  }
}

}  // namespace palms::mcp
