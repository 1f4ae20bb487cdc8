#include "os/shell.hpp"

namespace palms::os {

std::vector<std::string> login_arguments(const std::string& shell,
                                         const std::vector<std::string>& arguments,
                                         const Environment& environment) {
  auto all = shell_arguments(shell, true, R"(exec "$0" "$@")", environment);
  all.insert(all.end(), arguments.begin(), arguments.end());
  return all;
}

}  // namespace palms::os
