#include "client/wait/notices.hpp"

#include <algorithm>
#include <map>

#include "client/wait/link.hpp"
#include "client/wait/pending.hpp"
#include "os/system.hpp"
#include "store/followers.hpp"
#include "store/index/state.hpp"

namespace palms::client {
namespace {

// Nothing tells of another call's death between claiming a notice and delivering it.
constexpr Millis withheld_retry{500};

}  // namespace

Result<> add_notices(Session& session, Reply& reply, const NoticeOptions& options) {
  PALMS_TRY(add_pending(session, reply, options));
  return {};
}

Result<Reply> await_notices(Session& session, const AwaitOptions& await,
                            const NoticeOptions& options) {
  const auto state = session.state();
  if (!state) return fail(state.error());
  bool news = false;
  const auto follower = store::Follower::start(session.loop(), (*state)->home(), session.caller(),
                                               [&] { news = true; });
  if (!follower) return fail(follower.error());
  const auto began = os::awake_now();
  std::map<std::string, std::unique_ptr<Link>> links;
  while (true) {
    news = false;
    std::erase_if(links, [](const auto& entry) { return entry.second->over(); });
    Reply reply;
    const auto outlook = add_pending(session, reply, options);
    if (!outlook) return fail(outlook.error());
    if (!reply.notices.empty() || session.wait_ended()) return reply;
    if (await.while_live && outlook->live.empty() && !outlook->withheld) return reply;
    auto left = await.timeout;
    if (left) *left -= os::awake_now() - began;
    if (left && *left <= Millis(0)) return reply;
    if (outlook->withheld) left = std::min(left.value_or(withheld_retry), withheld_retry);
    for (const auto& run : outlook->live) {
      auto& link = links[run.row.run_id];
      if (link) continue;
      link = std::make_unique<Link>(session.loop(), run);
      // The keeper's first answer prompts one more look, for what it posted before the connection.
      link->on_reply = [&](const protocol::Reply&) { news = true; };
      link->send(request::Watch{});
    }
    run_until(session.loop(), left, [&] {
      return news || session.wait_ended() ||
             std::ranges::any_of(links, [](const auto& entry) { return entry.second->over(); });
    });
  }
}

}  // namespace palms::client
