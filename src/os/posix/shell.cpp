#include "os/shell.hpp"

#include <fmt/format.h>

#include "os/posix/spawn.hpp"

namespace palms::os {

std::vector<std::string> shell_arguments(const std::string& shell, bool login,
                                         const std::string& script, const Environment& environment,
                                         bool /*interactive*/) {
  std::vector<std::string> arguments{shell};
  if (shell.empty()) {
    const auto places = fmt::format("{}:{}", search_path_in(environment), search_path_in({}));
    arguments[0] = find_program("bash", places);
    if (arguments[0].empty()) arguments[0] = "/bin/sh";
  }
  if (login) arguments.emplace_back("-l");
  arguments.emplace_back("-c");
  // A shell would take a leading dash for an option.
  arguments.push_back(script.starts_with('-') || script.starts_with('+') ? " " + script : script);
  return arguments;
}

Result<> check_login_arguments(const std::string& /*shell*/) {
  return {};
}

bool clients_use_powershell() {
  return false;
}

std::string path_from_shell(const std::string& word) {
  return word;
}

bool shell_asks_before_stopping() {
  return false;
}

}  // namespace palms::os
