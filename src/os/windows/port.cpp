#include "os/port.hpp"

#include "os/windows/win32.hpp"
// This needs windows.h first.
#include <iphlpapi.h>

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

template <typename Table>
std::optional<Process> holder_in(ULONG family, std::uint16_t port) {
  DWORD size = 0;
  GetExtendedTcpTable(nullptr, &size, FALSE, family, TCP_TABLE_OWNER_PID_LISTENER, 0);
  std::vector<char> buffer(size += 4096);  // it may grow meanwhile
  if (GetExtendedTcpTable(buffer.data(), &size, FALSE, family, TCP_TABLE_OWNER_PID_LISTENER, 0) !=
      NO_ERROR)
    return std::nullopt;
  const auto* table = reinterpret_cast<const Table*>(buffer.data());
  for (const auto& row : std::span(&table->table[0], table->dwNumEntries)) {
    if (ntohs(static_cast<u_short>(row.dwLocalPort)) == port) return find_process(row.dwOwningPid);
  }
  return std::nullopt;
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

std::optional<Process> port_holder(std::uint16_t port) {
  auto holder = holder_in<MIB_TCPTABLE_OWNER_PID>(AF_INET, port);
  return holder ? holder : holder_in<MIB_TCP6TABLE_OWNER_PID>(AF_INET6, port);
}

}  // namespace palms::os
