#include "client/guard/daemon_watch.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/json.hpp"
#include "client/guard/daemon_connection.hpp"
#include "guard/coverage.hpp"
#include "guard/daemon/protocol.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/system.hpp"

namespace palms::client {
namespace {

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
  (*line)->send({{"op", "watch"}, {"run_id", manifest.run_id}, {"workspace", manifest.workspace}});
  session.daemon().line = std::move(*line);
  return {};
}

// The last answer, whose op is "working" when time ran out after it. Null when there was none.
Json ask_for_changes(Session& session, DaemonConnection& line, const std::string& run_id) {
  Json answer;
  const auto is_answer = [&](const Json& message) {
    if (text_of(message, "run_id") != run_id) return false;
    answer = message;
    return true;
  };
  line.send({{"op", "catch_up"}, {"run_id", run_id}});
  line.await(std::min(longest_daemon_silence, session.patience()), is_answer);
  if (text_of(answer, "op") == "working")
    line.await(std::min(longest_catch_up, session.patience()), is_answer);
  return answer;
}

Json reach_for_changes(Session& session, const Run& run) {
  auto& daemon = session.daemon();
  // The line from the run's start may lead to a daemon that another has since replaced.
  for (bool fresh = false; !daemon.too_slow && !fresh; daemon.line.reset()) {
    fresh = !daemon.line;
    if (fresh) daemon.line = DaemonConnection::connect(session.loop(), run.home).value_or(nullptr);
    if (!daemon.line) break;
    auto answer = ask_for_changes(session, *daemon.line, run.row.run_id);
    if (daemon.line->closed() && text_of(answer, "op") != "caught_up") continue;
    daemon.too_slow = answer.is_null() || text_of(answer, "op") == "working";
    return answer;
  }
  return {};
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
  const auto op = text_of(answer, "op");
  if (op == "caught_up") return guard::daemon::changes_from(member(answer, "changes"));
  // The daemon may have finished with the run since the first look.
  if (auto stored = guard::daemon::stored_changes(folder); !stored.expected) return stored.list;
  guard::note_gap(folder, op == "working" ? "the write guard had not caught up when this run was "
                                            "first reported, so a conflict may be reported later"
                                          : guard::daemon::absence_warning);
  // No later caller waits again. A daemon that does catch up replaces this.
  if (op != "working") (void)guard::daemon::store_changes(folder, {});
  return {};
}

}  // namespace palms::client
