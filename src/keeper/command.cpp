#include "keeper/command.hpp"

#include "os/fs.hpp"
#include "store/lost_tree.hpp"

namespace palms::keeper {
namespace {

void add_own_variables(const store::Launch& launch, os::Environment& environment) {
  environment["PALMS_CALLER"] = launch.manifest.caller;
  environment[std::string(store::run_id_variable)] = launch.manifest.run_id;
  // As `cd` would. A PWD that already leads there keeps the links in it.
  const auto pwd = environment.find("PWD");
  if (pwd != environment.end() && pwd->second != launch.contract.cwd &&
      os::real_path(pwd->second).value_or("") != launch.contract.cwd) {
    pwd->second = launch.contract.cwd;
  }
}

}  // namespace

os::Program program_for(const store::Launch& launch) {
  const auto& contract = launch.contract;
  os::Program program{.arguments = contract.command,
                      .environment = os::environment(),
                      .folder = contract.cwd,
                      .ignored_signals = launch.ignored_signals};
  if (launch.passthrough == store::Passthrough::None)
    add_own_variables(launch, program.environment);
  for (const auto& [name, value] : contract.env) {
    if (value) {
      program.environment[name] = *value;
    } else {
      program.environment.erase(name);
    }
  }
  if (contract.command.empty()) {
    program.arguments =
        os::shell_arguments(contract.shell, contract.login, contract.script, program.environment);
  } else if (contract.login) {
    program.arguments = os::login_arguments(contract.shell, contract.command, program.environment);
  }
  return program;
}

}  // namespace palms::keeper
