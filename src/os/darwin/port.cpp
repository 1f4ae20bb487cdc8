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

bool listens_on(int pid, const proc_fdinfo& descriptor, std::uint16_t port) {
  socket_fdinfo info{};
  if (descriptor.proc_fdtype != PROX_FDTYPE_SOCKET ||
      proc_pidfdinfo(pid, descriptor.proc_fd, PROC_PIDFDSOCKETINFO, &info, sizeof info) !=
          sizeof info) {
    return false;
  }
  const auto& tcp = info.psi.soi_proto.pri_tcp;
  return info.psi.soi_kind == SOCKINFO_TCP && tcp.tcpsi_state == TSI_S_LISTEN &&
         static_cast<std::uint16_t>(tcp.tcpsi_ini.insi_lport) == htons(port);
}

}  // namespace

std::optional<Process> port_holder(std::uint16_t port) {
  auto processes = all_processes();
  // The oldest first: a server's workers share its socket.
  std::ranges::sort(processes, {}, [](const Process& process) { return process.id.started; });
  for (auto& process : processes) {
    const auto pid = static_cast<int>(process.id.pid);
    for (const auto& descriptor : descriptors_of(pid)) {
      if (listens_on(pid, descriptor, port)) return std::move(process);
    }
  }
  return std::nullopt;
}

}  // namespace palms::os
