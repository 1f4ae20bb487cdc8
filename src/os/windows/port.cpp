#include "os/port.hpp"

#include "os/windows/win32.hpp"
// This needs windows.h first.
#include <iphlpapi.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace palms::os {
namespace {

constexpr long longest_connect_us = 50000;

template <typename Address>
bool accepts_at(int family, const Address& address) {
  const SOCKET probe = WSASocketW(family, SOCK_STREAM, 0, nullptr, 0, WSA_FLAG_NO_HANDLE_INHERIT);
  if (probe == INVALID_SOCKET) return false;
  u_long non_blocking = 1;
  ioctlsocket(probe, FIONBIO, &non_blocking);
  // NOLINTNEXTLINE(bugprone-unused-return-value): it does not block, so select gives the result
  connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address);
  fd_set connected{1, {probe}};
  fd_set refused = connected;
  timeval timeout{0, longest_connect_us};
  Address own{};
  int own_size = sizeof own;
  // A probe that is given the very port that it aims at connects to itself.
  const bool accepted = select(0, nullptr, &connected, &refused, &timeout) > 0 &&
                        connected.fd_count == 1 && refused.fd_count == 0 &&
                        getsockname(probe, reinterpret_cast<sockaddr*>(&own), &own_size) == 0 &&
                        std::memcmp(&own, &address, sizeof own) != 0;
  closesocket(probe);
  return accepted;
}

struct PortOwner {
  std::uint16_t port;
  std::int64_t pid;
};

template <typename Table>
void add_owners(ULONG family, std::vector<PortOwner>& owners) {
  DWORD size = 0;
  GetExtendedTcpTable(nullptr, &size, FALSE, family, TCP_TABLE_OWNER_PID_LISTENER, 0);
  std::vector<char> buffer(size += 4096);  // it may grow meanwhile
  if (GetExtendedTcpTable(buffer.data(), &size, FALSE, family, TCP_TABLE_OWNER_PID_LISTENER, 0) !=
      NO_ERROR)
    return;
  const auto* table = reinterpret_cast<const Table*>(buffer.data());
  for (const auto& row : std::span(&table->table[0], table->dwNumEntries))
    owners.push_back({ntohs(static_cast<u_short>(row.dwLocalPort)), row.dwOwningPid});
}

std::vector<PortOwner> port_owners() {
  std::vector<PortOwner> owners;
  add_owners<MIB_TCPTABLE_OWNER_PID>(AF_INET, owners);
  add_owners<MIB_TCP6TABLE_OWNER_PID>(AF_INET6, owners);
  return owners;
}

}  // namespace

bool port_accepts(std::uint16_t port) {
  static WSADATA sockets;
  [[maybe_unused]] static const int started = WSAStartup(MAKEWORD(2, 2), &sockets);
  sockaddr_in four{.sin_family = AF_INET, .sin_port = htons(port)};
  four.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  sockaddr_in6 six{.sin6_family = AF_INET6, .sin6_port = htons(port)};
  six.sin6_addr.s6_addr[15] = 1;
  return accepts_at(AF_INET, four) || accepts_at(AF_INET6, six);
}

bool port_is_free(std::uint16_t port) {
  return std::ranges::count(port_owners(), port, &PortOwner::port) == 0;
}

std::optional<Process> port_holder(std::uint16_t port) {
  const auto owners = port_owners();
  const auto owner = std::ranges::find(owners, port, &PortOwner::port);
  return owner == owners.end() ? std::nullopt : find_process(owner->pid);
}

ListeningPorts ports_of(const std::vector<Process>& processes) {
  const auto owners = port_owners();
  ListeningPorts found{.complete = !owners.empty()};
  for (const auto& owner : owners) {
    const auto is_owner = [&](const Process& process) { return process.id.pid == owner.pid; };
    if (owner.pid == 0) found.complete = false;
    if (std::ranges::any_of(processes, is_owner)) found.ports.insert(owner.port);
  }
  return found;
}

}  // namespace palms::os
