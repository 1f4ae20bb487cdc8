// What PALMS does at each moment of a conversation, for any client.
#pragma once

#include <optional>

#include "agents/hooks/adapter.hpp"
#include "agents/hooks/event.hpp"
#include "agents/hooks/watchdog.hpp"
#include "client/reply.hpp"
#include "os/process.hpp"

namespace palms::agents::hooks {

// One call of a hook.
struct Hook {
  const Event& event;
  client::Session& session;  // of the agent or subagent, in its true folder
  std::optional<os::Process> client;
  Waking waking = Waking::None;
  Watchdog& watchdog;
  client::Reply told;  // what the answer tells; it is marked as told once that is flushed
};

Answer act(Hook& hook);

}  // namespace palms::agents::hooks
