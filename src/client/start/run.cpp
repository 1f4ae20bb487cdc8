#include "client/start/run.hpp"

#include <utility>

#include "client/start/launch.hpp"
#include "client/wait/run_waiter.hpp"
#include "os/fs.hpp"
#include "os/process.hpp"

namespace palms::client {
namespace {

// The run that was joined may turn out never to start, and its name is then free again.
constexpr int most_launch_attempts = 5;

// Nothing can ask for a standalone run later. Its log stays only when it holds more than the event.
void clear_away(const store::Home& home, task::Record& record) {
  record.next.clear();
  if (!record.ended() || (record.log.bytes > record.output.size() && os::exists(record.log.path)))
    return;
  record.log.path.clear();
  (void)os::remove_tree(home.state);
}

}  // namespace

void remark_on_joining(task::Record& record) {
  record.attached = true;
  record.summary += " This call joined the run after it had started.";
}

Result<Reply> run(Session& session, const task::Contract& contract, const WaitOptions& options,
                  const std::string& workspace) {
  const bool waits_for_end =
      options.until == WaitOptions::Until::End && options.timeout != Millis(0);
  for (int attempt = 1;; ++attempt) {
    RunWaiter waiter(session, options, true);
    auto launched =
        launch(session, contract, {.waits_for_end = waits_for_end, .workspace = workspace});
    if (!launched) return fail(launched.error());
    const auto home = launched->link->run().home;
    const bool attached = launched->joined && !launched->link->over();
    waiter.add(std::move(launched->link), !launched->joined, contract.ready.any());
    auto reply = waiter.await();
    if (!reply && reply.error().code == Errc::NotFound) {
      if (launched->joined && attempt < most_launch_attempts) continue;
      return fail(Errc::Internal,
                  "the run's keeper ended without leaving a record; check that the state "
                  "folder was not removed, and that this user may start more processes");
    }
    if (!reply) return reply;
    auto& record = reply->runs.front();
    if (attached) remark_on_joining(record);
    if (launched->standalone) clear_away(home, record);
    if (!record.ended() && !launched->joined && contract.host.empty() && os::confined_to_call()) {
      record.warnings.emplace_back(
          "this call is inside a PID namespace or job that may end with it, so the run "
          "may not outlive the call; wait for it in the same call. Under an MCP server, it "
          "lasts until the client ends that server");
    }
    return reply;
  }
}

}  // namespace palms::client
