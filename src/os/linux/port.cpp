#include "os/port.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::os {
namespace {

constexpr std::size_t most_socket_table_bytes = std::size_t{64} << 20;

// As links in /proc/PID/fd name them.
std::set<std::string> sockets_listening_on(std::uint16_t port) {
  constexpr std::string_view listening = "0A";
  const auto suffix = fmt::format(":{:04X}", port);
  std::set<std::string> sockets;
  for (const auto* path : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    const auto table = read_file(path, most_socket_table_bytes).value_or("");
    for (const auto line : split(table, '\n')) {
      auto fields = split(line, ' ');
      std::erase(fields, "");
      if (fields.size() > 9 && fields[1].ends_with(suffix) && fields[3] == listening) {
        sockets.insert(fmt::format("socket:[{}]", fields[9]));
      }
    }
  }
  return sockets;
}

}  // namespace

std::optional<Process> port_holder(std::uint16_t port) {
  const auto sockets = sockets_listening_on(port);
  if (sockets.empty()) return std::nullopt;
  for (auto& process : all_processes()) {
    const auto folder = fmt::format("/proc/{}/fd", process.id.pid);
    for (const auto& name : names_in(folder).value_or(std::vector<std::string>())) {
      if (sockets.contains(read_link(join(folder, name)).value_or(""))) return std::move(process);
    }
  }
  return std::nullopt;
}

}  // namespace palms::os
