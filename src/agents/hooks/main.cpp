#include "agents/hooks/main.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <optional>

#include "agents/hooks/actions.hpp"
#include "agents/hooks/adapter.hpp"
#include "agents/hooks/wake.hpp"
#include "agents/hooks/watchdog.hpp"
#include "agents/hooks/wiring.hpp"
#include "agents/off_switch.hpp"
#include "base/json.hpp"
#include "client/identity/conversation.hpp"
#include "config_edit/json_reader.hpp"
#include "os/signals.hpp"
#include "os/system.hpp"

namespace palms::agents::hooks {
namespace {

// Leaves time to start and to exit within the 2 s.
constexpr Millis hook_time_limit{1600};
// A hook makes up to three transactions before the limit.
constexpr Millis hook_patience{400};

Result<Json> read_payload() {
  const auto text = os::standard_input().read_all(max_request_bytes);
  if (text) return config_edit::read_json(*text, config_edit::Syntax::Json);
  // A client reports a hook that leaves a part of its input unread.
  std::array<char, 65536> rest{};
  while (os::standard_input().read(rest).value_or(0) > 0) {
  }
  return fail(text.error());
}

client::SessionOptions options_for(const Event& event) {
  return {.dialect = client::Dialect::Mcp,
          .folder = event.folder,
          .caller = event.subagent.empty() ? event.conversation : event.subagent,
          .patience = hook_patience};
}

// Returns whether it had an answer.
bool respond(const Adapter& adapter, Hook& hook) {
  const auto& event = hook.event;
  // After /clear, the end of the old conversation may come after the start of the new one.
  if (hook.client && event.moment != Moment::End)
    client::record_conversation(hook.session, hook.client->id, event.conversation);
  const auto answer = act(hook);
  if (answer.kind == Answer::Kind::Nothing) return false;
  if (os::standard_output().write(dump_json(adapter.write(event, answer)) + "\n"))
    client::acknowledge(hook.session, hook.told);
  return true;
}

int serve_hook(std::span<const std::string> words) {
  os::ignore_signal("SIGPIPE");
  Watchdog watchdog(hook_time_limit);
  const auto payload = read_payload();
  const auto* adapter = words.empty() ? nullptr : adapter_for(words[0]);
  if (adapter == nullptr) return 0;
  const auto answer_nothing = [&] {
    (void)os::standard_output().write(adapter->no_answer);
    return 0;
  };
  auto event = payload && !is_switched_off() ? adapter->read(*payload) : std::nullopt;
  if (!event) return answer_nothing();
  if (!os::variable("PALMS_CALLER").empty()) event->subagent.clear();
  client::Session session(options_for(*event));
  const auto client = client::client_process();
  if (std::ranges::find(words, wake_flag) == words.end()) {
    Hook hook{*event, session, client, adapter->waking, watchdog};
    return respond(*adapter, hook) ? 0 : answer_nothing();
  }
  if (!client || !event->subagent.empty()) return 0;
  if (adapter->waking == Waking::ByPlugin) {
    watchdog.call_off();
    return wait_for_plugin(session, *client);
  }
  if (adapter->waking != Waking::ByRewakeHook) return 0;
  if (!runs_rewake_in_background(*payload, os::arguments_of(client->id.pid))) return 0;
  watchdog.call_off();
  return wait_as_rewake_hook(session, *client);
}

}  // namespace

int run_hook(std::span<const std::string> words) noexcept {
  try {
    return serve_hook(words);
  } catch (const std::exception&) {
    return 0;
  }
}

}  // namespace palms::agents::hooks
