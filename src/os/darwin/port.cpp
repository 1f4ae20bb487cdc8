#include "os/port.hpp"

#include <libproc.h>
#include <netinet/in.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace palms::os {
namespace {

// Empty for another user's process.
std::vector<proc_fdinfo> descriptors_of(int pid) {
  const auto count_in = [](int size) {
    return static_cast<std::size_t>(std::max(size, 0)) / sizeof(proc_fdinfo);
  };
  const int room = proc_pidinfo(pid, PROC_PIDLISTFDS, 0, nullptr, 0);
  std::vector<proc_fdinfo> listed(count_in(room));
  if (listed.empty()) return listed;
  listed.resize(count_in(proc_pidinfo(pid, PROC_PIDLISTFDS, 0, listed.data(), room)));
  return listed;
}

// 0 unless it listens.
std::uint16_t listening_port(int pid, const proc_fdinfo& descriptor) {
  socket_fdinfo info{};
  if (descriptor.proc_fdtype != PROX_FDTYPE_SOCKET ||
      proc_pidfdinfo(pid, descriptor.proc_fd, PROC_PIDFDSOCKETINFO, &info, sizeof info) !=
          sizeof info) {
    return 0;
  }
  const auto& tcp = info.psi.soi_proto.pri_tcp;
  if (info.psi.soi_kind != SOCKINFO_TCP || tcp.tcpsi_state != TSI_S_LISTEN) return 0;
  return ntohs(static_cast<std::uint16_t>(tcp.tcpsi_ini.insi_lport));
}

}  // namespace

std::optional<Process> port_holder(std::uint16_t port) {
  auto processes = all_processes();
  // The oldest first: a server's workers share its socket.
  std::ranges::sort(processes, {}, [](const Process& process) { return process.id.started; });
  for (auto& process : processes) {
    if (ports_of({process}).ports.contains(port)) return std::move(process);
  }
  return std::nullopt;
}

ListeningPorts ports_of(const std::vector<Process>& processes) {
  ListeningPorts found;
  for (const auto& process : processes) {
    const auto pid = static_cast<int>(process.id.pid);
    const auto descriptors = descriptors_of(pid);
    if (descriptors.empty()) found.complete = false;
    for (const auto& descriptor : descriptors) found.ports.insert(listening_port(pid, descriptor));
  }
  found.ports.erase(0);
  return found;
}

}  // namespace palms::os
