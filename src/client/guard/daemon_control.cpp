#include "client/guard/daemon_control.hpp"

#include <fmt/format.h>

#include <utility>

#include "client/guard/daemon_connection.hpp"
#include "client/wait/link.hpp"
#include "os/exit_watch.hpp"
#include "os/process.hpp"

namespace palms::client {
namespace {

constexpr Millis longest_daemon_answer{3000};

Result<std::optional<DaemonStatus>> status_over(Result<std::unique_ptr<DaemonConnection>> line) {
  if (!line && line.error().code == Errc::NotFound) return std::nullopt;
  PALMS_TRY(line);
  std::optional<DaemonStatus> status;
  (*line)->send({guard::daemon::Request::Kind::Status});
  (*line)->await(longest_daemon_answer, [&](const guard::daemon::Reply& reply) {
    status = reply.status;
    return true;
  });
  if (status || (*line)->closed()) return status;
  return fail(Errc::Internal,
              "the daemon does not answer, and may be suspended; `palms daemon stop` ends it");
}

}  // namespace

Result<std::optional<DaemonStatus>> daemon_status(Session& session) {
  return status_over(DaemonConnection::connect(session.loop(), store::Home::locate()));
}

Result<std::optional<DaemonStatus>> start_daemon(Session& session) {
  const auto home = store::Home::locate();
  PALMS_TRY(home.prepare());
  auto status = status_over(DaemonConnection::connect_or_start(session.loop(), home));
  if (!status || *status) return status;
  return fail(Errc::Internal, "the daemon ended as soon as it started; run `palms doctor`");
}

Result<bool> stop_daemon(Session& session) {
  const auto home = store::Home::locate();
  const auto line = DaemonConnection::connect(session.loop(), home);
  if (!line && line.error().code == Errc::NotFound) return false;
  // One that is suspended, or out of reach, is known by what it wrote when it started.
  const auto known = guard::daemon::stored_identity(home);
  bool gone = false;
  const auto exit = known ? os::ExitWatch::start(session.loop(), *known, [&] { gone = true; })
                          : fail(Errc::NotFound, "");
  if (line) (*line)->send({guard::daemon::Request::Kind::Stop});
  if (!exit) {
    if (line) (*line)->await(longest_daemon_answer, [](const auto& /*reply*/) { return false; });
    if (line && (*line)->closed()) return true;
    return fail(Errc::Internal, "the daemon is out of reach; end the process named palms-daemon");
  }
  if (!line) os::send_signal(*known, "SIGTERM");
  for (const auto* signal : {"SIGCONT", "SIGKILL"}) {
    os::send_signal(*known, signal);
    if (run_until(session.loop(), longest_daemon_answer, [&] { return gone; })) return true;
  }
  return fail(Errc::Internal, fmt::format("the daemon, pid {}, does not end", known->pid));
}

void drop_baselines(Session& session) {
  if (const auto line = DaemonConnection::connect(session.loop(), store::Home::locate()))
    (*line)->send({guard::daemon::Request::Kind::DropBaselines});
}

}  // namespace palms::client
