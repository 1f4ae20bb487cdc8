#include "os/posix/unix.hpp"

#include <fcntl.h>
#include <libproc.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "os/path.hpp"
#include "os/system.hpp"

// Gives this thread a current folder of its own, or with -1 takes it away. It has been in the
// system's library since 10.12, and is in no public header.
extern "C" int pthread_fchdir_np(int folder);

namespace palms::os {
namespace {

// A child that is forked in between closes the descriptor with all others that it does not need.
File with_usual_flags(int descriptor) {
  if (descriptor >= 0) {
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    fcntl(descriptor, F_SETFL, O_NONBLOCK);
  }
  return File(descriptor);
}

}  // namespace

File make_unix_socket() {
  return with_usual_flags(socket(AF_UNIX, SOCK_STREAM, 0));
}

File accept_unix_socket(const File& listening) {
  return with_usual_flags(accept(listening.descriptor(), nullptr, nullptr));
}

std::optional<uid_t> peer_user(const File& socket) {
  uid_t user = 0;
  gid_t group = 0;
  if (getpeereid(socket.descriptor(), &user, &group) != 0) return std::nullopt;
  return user;
}

int with_short_path(const std::string& folder, std::string_view name,
                    const std::function<int(const std::string&)>& use) {
  const auto path = join(folder, name);
  if (path.size() < sizeof(sockaddr_un::sun_path)) return use(path);
  const File holder(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!holder || pthread_fchdir_np(holder.descriptor()) != 0) return errno;
  const int result = use(std::string(name));
  pthread_fchdir_np(-1);
  return result;
}

std::string own_executable() {
  return own_program().value_or("");
}

// The limit on descriptors may be in the millions, so the kernel is asked which are open.
void close_descriptors_from(int first) {
  std::array<proc_fdinfo, 256> listed{};
  for (bool more = true; more;) {
    const int size = proc_pidinfo(getpid(), PROC_PIDLISTFDS, 0, listed.data(), sizeof listed);
    if (size <= 0) break;
    more = false;
    for (std::size_t i = 0; i < static_cast<std::size_t>(size) / sizeof(proc_fdinfo); ++i) {
      if (listed[i].proc_fd >= first && close(listed[i].proc_fd) == 0) more = true;
    }
    if (!more) return;
  }
  const int end = getdtablesize();  // a sandbox may refuse the question
  for (int descriptor = first; descriptor < end; ++descriptor) close(descriptor);
}

bool closing_a_terminal_drops_output() {
  return true;
}

}  // namespace palms::os
