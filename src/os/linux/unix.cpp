#include "os/posix/unix.hpp"

#include <sched.h>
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

// Both borrow this process's memory: copying its page tables would cost more than all the rest.
[[gnu::noinline]] pid_t fork_twice(const std::function<void()>& become) {
#ifdef __SANITIZE_ADDRESS__
  const pid_t between = fork();  // its vfork keeps one return address, so it cannot be nested
#else
  const pid_t between = vfork();  // NOLINT(bugprone-unsafe-functions)
#endif
  if (between != 0) return between;
  const pid_t detached = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (detached == 0) become();
  _exit(detached < 0 ? errno : 0);
}

// Unlike vfork, this lets the parent go on while the child waits for it.
pid_t fork_lightly([[maybe_unused]] std::span<char> stack, const std::function<void()>& become) {
#ifdef __SANITIZE_ADDRESS__
  const pid_t child = fork();  // it knows of one stack a thread
  if (child == 0) become();
  return child;
#else
  const auto start = [](void* function) {
    (*static_cast<const std::function<void()>*>(function))();
    return 127;
  };
  return clone(start, stack.data() + stack.size(), CLONE_VM | SIGCHLD,
               const_cast<std::function<void()>*>(&become));
#endif
}

bool closing_a_terminal_drops_output() {
  return false;
}

}  // namespace palms::os
