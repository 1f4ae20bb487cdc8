#include "keeper/given_ports.hpp"

#include <cctype>
#include <string>

#include "store/run_folder.hpp"

namespace palms::keeper {

task::Contract with_given_ports(task::Contract contract, const protocol::Launch& launch) {
  if (const auto port = launch.manifest.port; port != 0) {
    contract.env["PORT"] = contract.port = std::to_string(port);
    if (contract.ready.on_given_port) contract.ready.port = port;
  }
  for (const auto& run_id : launch.manifest.after) {
    const auto needed = store::RunFolder(launch.home, run_id).manifest();
    if (!needed || needed->port == 0) continue;
    std::string name = "PALMS_PORT_";
    for (const unsigned char letter : needed->task_id.empty() ? run_id : needed->task_id)
      name += std::isalnum(letter) != 0 ? static_cast<char>(std::toupper(letter)) : '_';
    contract.env.try_emplace(name, std::to_string(needed->port));
  }
  return contract;
}

}  // namespace palms::keeper
