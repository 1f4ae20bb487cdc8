#include "keeper/given_ports.hpp"

#include <cctype>
#include <string>

#include "store/run_folder.hpp"

namespace palms::keeper {

std::map<std::string, std::string> ports_of_prerequisites(const protocol::Launch& launch) {
  std::map<std::string, std::string> ports;
  for (const auto& run_id : launch.manifest.after) {
    const store::RunFolder folder(launch.home, run_id);
    const auto needed = folder.manifest();
    if (!needed || needed->contract.host != launch.contract.host) continue;
    const auto port = needed->contract.host.empty() ? needed->port : folder.live_record().port;
    if (port == 0) continue;
    std::string name = "PALMS_PORT_";
    for (const unsigned char letter : needed->task_id.empty() ? run_id : needed->task_id)
      name += std::isalnum(letter) != 0 ? static_cast<char>(std::toupper(letter)) : '_';
    ports.try_emplace(name, std::to_string(port));
  }
  return ports;
}

task::Contract with_given_ports(task::Contract contract, const protocol::Launch& launch) {
  if (const auto port = launch.manifest.port; port != 0) {
    contract.env["PORT"] = contract.port = std::to_string(port);
    if (contract.ready.on_given_port) contract.ready.port = port;
  }
  for (const auto& [name, port] : ports_of_prerequisites(launch))
    contract.env.try_emplace(name, port);
  return contract;
}

}  // namespace palms::keeper
