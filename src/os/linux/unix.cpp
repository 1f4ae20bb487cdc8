#include "os/posix/unix.hpp"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::os {

File make_unix_socket() {
  return File(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

File accept_unix_socket(const File& listening) {
  return File(accept4(listening.descriptor(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
}

std::optional<uid_t> peer_user(const File& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(socket.descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return {};
  return peer.uid;
}

int with_short_path(const std::string& folder, std::string_view name,
                    const std::function<int(const std::string&)>& use) {
  const auto path = join(folder, name);
  if (path.size() < sizeof(sockaddr_un::sun_path)) return use(path);
  const auto alias = alias_of(folder);
  if (!alias.holder) return errno;
  return use(join(alias.path, name));
}

std::string own_executable() {
  return "/proc/self/exe";
}

void close_descriptors_from(int first) {
  if (syscall(SYS_close_range, first, ~0U, 0) == 0) return;
  rlimit limit{};  // kernels before 5.9
  getrlimit(RLIMIT_NOFILE, &limit);
  const auto end = static_cast<int>(std::min<rlim_t>(limit.rlim_cur, 65536));
  for (int descriptor = first; descriptor < end; ++descriptor) close(descriptor);
}

bool closing_a_terminal_drops_output() {
  return false;
}

}  // namespace palms::os
