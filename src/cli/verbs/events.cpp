// `palms events`.
#include <algorithm>
#include <list>

#include "base/json.hpp"
#include "cli/console.hpp"
#include "cli/deliver.hpp"
#include "cli/layout.hpp"
#include "cli/render.hpp"
#include "cli/verbs.hpp"
#include "client/wait/notices.hpp"
#include "os/signals.hpp"
#include "os/system.hpp"

namespace palms::cli {
namespace {

Syntax events_syntax() {
  return {.usage = {"[flags]"},
          .description =
              "Prints what you have not yet been told about the runs that you started or joined, "
              "oldest first. Each notice is told once. \"You\" is this terminal or agent "
              "conversation, or the value of PALMS_CALLER.",
          .flags = {{"follow", "", "go on printing notices as they come", 'f'},
                    {"timeout", "TIME", "with --follow, return after this long"}},
          .examples = {{"palms events", "Catch up"},
                       {"palms events --follow --json", "Feed notices to another program"}}};
}

Result<> deliver_notices(client::Session& session, const client::Reply& reply, bool json) {
  const auto style = output_style();
  std::string text;
  for (const auto& notice : reply.notices) {
    if (json) {
      text += json_line(task::to_json(notice));
      continue;
    }
    const bool failed = task::state_of(notice.run.status) == task::State::Failed;
    if (failed) text += printable_lines(notice.run.output);
    text += render_notice(notice, style);
  }
  return deliver(session, reply, text);
}

Result<> print_pending(client::Session& session, bool json) {
  for (bool first = true;; first = false) {
    client::Reply reply;
    PALMS_TRY(client::add_notices(session, reply));
    if (reply.notices.empty()) return first && !json ? print("Nothing new.\n") : Result<>();
    PALMS_TRY(deliver_notices(session, reply, json));
    if (reply.more == 0) return {};
  }
}

Result<> follow_notices(client::Session& session, std::optional<Millis> timeout, bool json) {
  std::list<os::SignalWatch> watches;
  for (const std::string_view name : {"SIGINT", "SIGTERM", "SIGHUP"}) {
    if (os::ignores_signal(name)) continue;
    watches.emplace_back(session.loop(), std::initializer_list<std::string_view>{name},
                         [&](const os::SignalInfo&) { session.end_wait(); });
  }
  const auto began = os::awake_now();
  auto left = timeout;
  do {
    const auto reply = client::await_notices(session, {.timeout = left});
    PALMS_TRY(reply);
    if (reply->notices.empty()) break;
    PALMS_TRY(deliver_notices(session, *reply, json));
    if (timeout) left = std::max(*timeout - (os::awake_now() - began), Millis());
  } while (!session.wait_ended() && left != Millis());
  return {};
}

Result<int> perform_events(const Arguments& arguments) {
  const auto timeout = arguments.duration("timeout");
  PALMS_TRY(timeout);
  const bool follow = arguments.on("follow");
  if (*timeout && !follow) return fail(Errc::BadInput, "--timeout needs --follow");
  client::Session session;
  PALMS_TRY(follow ? follow_notices(session, *timeout, arguments.json())
                   : print_pending(session, arguments.json()));
  return 0;
}

}  // namespace

Verb events_verb() {
  return {"events", "print what you have not been told yet", events_syntax, perform_events};
}

}  // namespace palms::cli
