#include "client/query/listening_ports.hpp"

#include <algorithm>

#include "os/port.hpp"

namespace palms::client {

void PortFinder::add_ports(const store::RunFolder& folder, task::Record& record) {
  constexpr std::size_t most_listed_ports = 20;
  const auto child = record.ended() ? std::nullopt : folder.child();
  if (!child) return;
  if (processes_.empty()) processes_ = os::all_processes();
  const auto command = std::ranges::find(processes_, *child, &os::Process::id);
  if (command == processes_.end()) return;
  // Orphans fall to the keeper, so from there the tree has those too.
  for (const auto port : os::ports_of(os::descendants_of({command->parent}, processes_)).ports) {
    if (record.ports.size() < most_listed_ports) record.ports.push_back(port);
  }
}

}  // namespace palms::client
