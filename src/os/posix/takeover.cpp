#include "os/takeover.hpp"

#include <poll.h>
#include <pthread.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>

#include "os/error.hpp"
#include "os/posix/exec.hpp"
#include "os/posix/unix.hpp"
#include "os/signals.hpp"
#include "os/system.hpp"

namespace palms::os {
namespace {

// A failure counts as room, so that the write reports it.
bool has_room(int descriptor, Millis timeout) {
  const auto deadline = awake_now() + timeout;
  pollfd wanted{descriptor, POLLOUT, 0};
  while (true) {
    const int ready = poll(&wanted, 1, static_cast<int>(timeout.count()));
    if (ready >= 0 || errno != EINTR) return ready != 0;
    timeout = std::max(deadline - awake_now(), Millis(0));
  }
}

// Signals are let in only during the wait, so none can slip in between the look and the wait.
bool has_room_before_signal(int descriptor) {
  if (has_room(descriptor, Millis(0))) return true;
  sigset_t usual;
  pthread_sigmask(SIG_SETMASK, nullptr, &usual);
  const BlockedSignals blocked;
  while (!watched_signal_is_pending()) {
    fd_set wanted;
    FD_ZERO(&wanted);
    FD_SET(descriptor, &wanted);
    if (pselect(descriptor + 1, nullptr, &wanted, nullptr, nullptr, &usual) >= 0 || errno != EINTR)
      return true;
  }
  return false;
}

}  // namespace

Error replace_process(const std::vector<std::string>& arguments) {
  const auto argv = c_array(arguments);
  const auto ignored = signals_ignored_at_start();
  for (const auto* name : {"SIGPIPE", "SIGXFSZ"}) {
    if (std::ranges::find(ignored, name) == ignored.end()) restore_default_signal(name);
  }
  restore_umask();
  execvp(argv[0], argv.data());
  return system_failure(errno, "run", arguments.front()).value();
}

void exit_at_once(int code) {
  _exit(code);
}

bool is_same_file(const File& one, const File& other) {
  struct stat first{};
  struct stat second{};
  return fstat(one.descriptor(), &first) == 0 && fstat(other.descriptor(), &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool is_regular_file(const File& file) {
  struct stat info{};
  return fstat(file.descriptor(), &info) == 0 && S_ISREG(info.st_mode);
}

Relayed relay(const File& file, std::string_view& bytes, std::optional<Millis> timeout) {
  const int descriptor = file.descriptor();
  // The descriptor is shared, so it cannot be made non-blocking. Room means room for PIPE_BUF.
  const bool paced = !is_regular_file(file);
  while (!bytes.empty()) {
    if (paced && timeout && !has_room(descriptor, *timeout)) return Relayed::Stalled;
    if (paced && !timeout && !has_room_before_signal(descriptor)) return Relayed::Interrupted;
    const auto part = bytes.substr(0, paced ? PIPE_BUF : bytes.size());
    const auto written = write(descriptor, part.data(), part.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EPIPE || errno == ECONNRESET) {
      return Relayed::ReaderGone;
    } else if (errno != EINTR && errno != EAGAIN) {
      return Relayed::Refused;
    }
  }
  return Relayed::All;
}

}  // namespace palms::os
