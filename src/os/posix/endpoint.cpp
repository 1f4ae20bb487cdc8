#include "os/endpoint.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <utility>

#include "os/error.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/posix/unix.hpp"

namespace palms::os {
namespace {

constexpr std::string_view socket_name = "socket";
constexpr Millis accept_retry{100};

Result<File> socket_at(const std::string& folder, std::string_view name, std::string_view action,
                       int (*call)(int, const sockaddr*, socklen_t)) {
  auto socket = make_unix_socket();
  if (!socket) return system_failure(errno, action, folder);
  const int error = with_short_path(folder, name, [&](const std::string& path) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    const auto* generic = reinterpret_cast<const sockaddr*>(&address);
    return call(socket.descriptor(), generic, sizeof address) == 0 ? 0 : errno;
  });
  if (error != 0) return system_failure(error, action, folder);
  return socket;
}

}  // namespace

Result<File> bind_endpoint(const std::string& folder) {
  auto socket = socket_at(folder, socket_name, "make a socket in", ::bind);
  if (socket && ::listen(socket->descriptor(), SOMAXCONN) != 0) {
    return system_failure(errno, "listen in", folder);
  }
  return socket;
}

void remove_endpoint(const std::string& folder) {
  (void)remove_file(join(folder, socket_name));
}

Result<File> connect_endpoint(const std::string& folder) {
  return connect_socket(folder, socket_name);
}

Result<File> connect_socket(const std::string& folder, std::string_view name) {
  auto socket = socket_at(folder, name, "connect to the socket in", ::connect);
  if (socket && peer_user(*socket) != geteuid()) {
    return fail(Errc::Denied, "the socket in " + folder + " belongs to another user");
  }
  return socket;
}

struct Listener::Parts {
  Loop& loop;
  File socket;
  std::function<void(File)> on_connection;
  Timer retry{loop};
  std::optional<ReadWatch> watch;

  void listen() {
    watch.emplace(loop, socket.descriptor(), [this] { accept(); });
  }

  void accept() {
    auto peer = accept_unix_socket(socket);
    if (peer) {
      if (peer_user(peer) == geteuid()) on_connection(std::move(peer));
    } else if (errno == EMFILE || errno == ENFILE) {
      watch.reset();  // the socket stays readable, and the loop would spin
      retry.start(accept_retry, [this] { listen(); });
    }
  }
};

Listener::Listener(Loop& loop, const std::string& /*folder*/, File bound,
                   std::function<void(File)> on_connection)
    : parts_(new Parts{loop, std::move(bound), std::move(on_connection)}) {
  parts_->listen();
}

Listener::~Listener() = default;

}  // namespace palms::os
