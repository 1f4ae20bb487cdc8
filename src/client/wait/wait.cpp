#include "client/wait/wait.hpp"

#include <algorithm>

#include "client/remote/gateway_call.hpp"
#include "client/wait/run_waiter.hpp"
#include "output/pattern.hpp"
#include "store/index/state.hpp"
#include "store/index/subscriptions.hpp"

namespace palms::client {
namespace {

// Keeps the caller's other calls from telling an end that this one is about to tell.
void become_waiter(Session& session, const std::vector<Run>& runs) {
  const auto& caller = session.caller();
  const auto& token = session.token();
  (void)(*session.state())->write([&](store::Sqlite& database) {
    for (const auto& run : runs) {
      auto subscription = store::subscription_of(database, run.row.seq, caller);
      if (!subscription.open) continue;
      subscription.waiter = token;
      store::save_subscription(database, run.row.seq, caller, subscription);
    }
  });
}

}  // namespace

Result<Reply> wait(Session& session, const std::vector<std::string>& ids,
                   const WaitOptions& options) {
  if (ids.empty()) return fail(Errc::BadInput, "name at least one run to wait for");
  if (!options.pattern.empty()) {
    const auto pattern = output::Pattern::compile(options.pattern);
    if (!pattern)
      return fail(Errc::BadInput, "pattern is not a valid RE2 pattern: " + pattern.error().message);
  }
  RunWaiter waiter(session, options, false);
  auto runs = find_runs(session, ids);
  PALMS_TRY(runs);
  become_waiter(session, *runs);
  for (auto& run : *runs) {
    try_to_reach(run);
    // Whoever waits for a server that is starting up wants to hear that it is ready.
    const auto manifest = run.folder().manifest();
    const bool starting =
        manifest && manifest->contract.ready.any() && !run.folder().events().ready;
    waiter.add(std::make_unique<Link>(session.loop(), std::move(run)), false,
               starting && options.pattern.empty());
  }
  return waiter.await();
}

}  // namespace palms::client
