#include "os/port.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <map>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::os {
namespace {

constexpr std::size_t most_socket_table_bytes = std::size_t{64} << 20;

// The port of each listening socket, by the name that links in /proc/PID/fd give it.
using Listeners = std::map<std::string, std::uint16_t>;

std::optional<Listeners> listening_sockets() {
  constexpr std::string_view listening = "0A";
  std::optional<Listeners> sockets;
  for (const auto* path : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    const auto table = read_file(path, most_socket_table_bytes);
    if (!table) continue;
    if (!sockets) sockets.emplace();
    for (const auto line : split(*table, '\n')) {
      auto fields = split(line, ' ');
      std::erase(fields, "");
      if (fields.size() <= 9 || fields[3] != listening) continue;
      const std::string port(fields[1].substr(fields[1].rfind(':') + 1));
      (*sockets)[fmt::format("socket:[{}]", fields[9])] =
          static_cast<std::uint16_t>(std::strtoul(port.c_str(), nullptr, 16));
    }
  }
  return sockets;
}

void add_ports(const Process& process, const Listeners& sockets, ListeningPorts& found) {
  const auto folder = fmt::format("/proc/{}/fd", process.id.pid);
  const auto names = names_in(folder);
  if (!names && names.error().code != Errc::NotFound) found.complete = false;
  for (const auto& name : names.value_or(std::vector<std::string>())) {
    const auto target = read_link(join(folder, name));
    if (!target && target.error().code == Errc::Denied) found.complete = false;
    if (const auto socket = sockets.find(target.value_or("")); socket != sockets.end())
      found.ports.insert(socket->second);
  }
}

}  // namespace

std::optional<Process> port_holder(std::uint16_t port) {
  auto sockets = listening_sockets().value_or(Listeners());
  std::erase_if(sockets, [&](const auto& socket) { return socket.second != port; });
  if (sockets.empty()) return std::nullopt;
  for (auto& process : all_processes()) {
    ListeningPorts found;
    add_ports(process, sockets, found);
    if (!found.ports.empty()) return std::move(process);
  }
  return std::nullopt;
}

ListeningPorts ports_of(const std::vector<Process>& processes) {
  const auto sockets = listening_sockets();
  ListeningPorts found{.complete = sockets.has_value()};
  if (!sockets || sockets->empty()) return found;
  for (const auto& process : processes) add_ports(process, *sockets, found);
  return found;
}

}  // namespace palms::os
