#include "client/guard/daemon_watch.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "client/guard/daemon_connection.hpp"
#include "guard/coverage.hpp"
#include "guard/daemon/protocol.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/system.hpp"

namespace palms::client {
namespace {

using DaemonRequest = guard::daemon::Request;
using DaemonReply = guard::daemon::Reply;

constexpr Millis longest_daemon_silence{1000};
constexpr Millis longest_catch_up{4000};

// In a linked worktree or a submodule, .git is a file.
bool is_repository(const std::string& workspace) {
  const auto git = os::info_of(os::join(workspace, ".git"));
  return git &&
         (git->kind == os::FileInfo::Kind::File || os::exists(os::join(workspace, ".git/HEAD")));
}

Result<> send_watch(Session& session, const protocol::Launch& launch) {
  auto line = DaemonConnection::connect(session.loop(), launch.home);
  if (!line) {
    if (os::find_program("git", os::variable("PATH")).empty())
      return fail(Errc::NotFound, "there is no git on the PATH");
    line = DaemonConnection::connect_or_start(session.loop(), launch.home);
  }
  PALMS_TRY(line);
  const auto& manifest = launch.manifest;
  PALMS_TRY(guard::daemon::expect_changes({launch.home, manifest.run_id}));
  (*line)->send({DaemonRequest::Kind::Watch, manifest.run_id, manifest.workspace});
  session.daemon().line = std::move(*line);
  return {};
}

bool is_of_kind(const std::optional<DaemonReply>& answer, DaemonReply::Kind kind) {
  return answer && answer->kind == kind;
}

// The last answer, which is Working when time ran out after that.
std::optional<DaemonReply> ask_for_changes(Session& session, DaemonConnection& line,
                                           const std::string& run_id) {
  std::optional<DaemonReply> answer;
  const auto is_answer = [&](const DaemonReply& reply) {
    if (reply.run_id == run_id) answer = reply;
    return reply.run_id == run_id;
  };
  line.send({DaemonRequest::Kind::CatchUp, run_id});
  line.await(std::min(longest_daemon_silence, session.patience()), is_answer);
  if (is_of_kind(answer, DaemonReply::Kind::Working))
    line.await(std::min(longest_catch_up, session.patience()), is_answer);
  // One from before an upgrade cannot use the journal. The next run starts a new one.
  if (answer && answer->version < guard::daemon::protocol_version)
    line.send({DaemonRequest::Kind::Stop});
  return answer;
}

std::optional<DaemonReply> reach_for_changes(Session& session, const Run& run) {
  auto& daemon = session.daemon();
  // The line from the run's start may lead to a daemon that another has since replaced.
  for (bool fresh = false; !daemon.too_slow && !fresh; daemon.line.reset()) {
    fresh = !daemon.line;
    if (fresh) daemon.line = DaemonConnection::connect(session.loop(), run.home).value_or(nullptr);
    if (!daemon.line) break;
    auto answer = ask_for_changes(session, *daemon.line, run.row.run_id);
    if (daemon.line->closed() && !is_of_kind(answer, DaemonReply::Kind::CaughtUp)) continue;
    daemon.too_slow = !answer || answer->kind == DaemonReply::Kind::Working;
    return answer;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> ask_to_watch(Session& session, const protocol::Launch& launch) {
  if (launch.contract.guard.mode == task::GuardMode::Off ||
      !is_repository(launch.manifest.workspace))
    return std::nullopt;
  const auto sent = send_watch(session, launch);
  if (sent) return std::nullopt;
  return "the write guard does not cover edits made without hooks: " + sent.error().message;
}

task::PathList catch_up(Session& session, const Run& run) {
  const auto folder = run.folder();
  if (auto stored = guard::daemon::stored_changes(folder); !stored.expected) return stored.list;
  const auto answer = reach_for_changes(session, run);
  if (answer && answer->kind == DaemonReply::Kind::CaughtUp) return answer->changes;
  const bool working = is_of_kind(answer, DaemonReply::Kind::Working);
  // The daemon may have finished with the run meanwhile.
  if (auto stored = guard::daemon::stored_changes(folder); !stored.expected) return stored.list;
  guard::note_gap(folder, working ? "the write guard had not caught up when this run was "
                                    "first reported, so a conflict may be reported later"
                                  : guard::daemon::absence_warning);
  // No later caller waits again. A daemon that does catch up replaces this.
  if (!working) (void)guard::daemon::store_changes(folder, {});
  return {};
}

}  // namespace palms::client
