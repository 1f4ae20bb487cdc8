#include "os/port.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstring>

#include "os/file.hpp"

namespace palms::os {
namespace {

constexpr int longest_connect_ms = 50;

template <typename Address>
bool accepts_at(int family, const Address& address) {
  const File probe(socket(family, SOCK_STREAM, 0));
  if (!probe || fcntl(probe.descriptor(), F_SETFL, O_NONBLOCK) != 0) return false;
  if (connect(probe.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) !=
      0) {
    pollfd writable{probe.descriptor(), POLLOUT, 0};
    if (errno != EINPROGRESS || poll(&writable, 1, longest_connect_ms) != 1) return false;
  }
  Address own{};
  Address peer{};
  socklen_t own_size = sizeof own;
  socklen_t peer_size = sizeof peer;
  // A probe that is given the very port that it aims at connects to itself.
  return getpeername(probe.descriptor(), reinterpret_cast<sockaddr*>(&peer), &peer_size) == 0 &&
         getsockname(probe.descriptor(), reinterpret_cast<sockaddr*>(&own), &own_size) == 0 &&
         std::memcmp(static_cast<void*>(&own), static_cast<void*>(&peer), own_size) != 0;
}

}  // namespace

bool port_accepts(std::uint16_t port) {
  sockaddr_in four{};
  four.sin_family = AF_INET;
  four.sin_port = htons(port);
  four.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  sockaddr_in6 six{};
  six.sin6_family = AF_INET6;
  six.sin6_port = htons(port);
  six.sin6_addr = in6addr_loopback;
  return accepts_at(AF_INET, four) || accepts_at(AF_INET6, six);
}

bool port_is_free(std::uint16_t port) {
  const File probe(socket(AF_INET, SOCK_STREAM, 0));
  const int on = 1;  // as servers do, so that closed connections of an earlier one do not count
  setsockopt(probe.descriptor(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  sockaddr_in any{};
  any.sin_family = AF_INET;
  any.sin_port = htons(port);
  const bool taken =
      bind(probe.descriptor(), reinterpret_cast<const sockaddr*>(&any), sizeof any) != 0 &&
      errno == EADDRINUSE;
  return !taken && !port_accepts(port);
}

}  // namespace palms::os
