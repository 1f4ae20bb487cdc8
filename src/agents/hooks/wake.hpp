// Wakes an idle agent, once, when it has a notice that nothing else will bring.
//
// A conversation has at most one waiter. It leaves when the agent is active again, when no run is
// left to hear of, and when the client is gone.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/json_fwd.hpp"
#include "client/session.hpp"
#include "os/process.hpp"

namespace palms::agents::hooks {

// Whether the client that sent this Stop payload goes on while the hook waits.
bool runs_rewake_in_background(const Json& payload, std::span<const std::string> client_arguments);

// Claude Code's asyncRewake hook. Returns the exit code, which is 2 to wake the agent.
int wait_as_rewake_hook(client::Session& session, const os::Process& client);

// Prints the message with which opencode's plugin starts a turn. That turn's first hook tells the
// notice, so none is lost where the client stores the message and never runs it.
int wait_for_plugin(client::Session& session, const os::Process& client);

// Leaves a detached waiter behind, if there is something to wait for.
void start_codex_waiter(client::Session& session, const os::Process& client,
                        const std::string& thread);

// The name under which that waiter starts, and its main function.
constexpr std::string_view codex_waiter_role = "palms-waiter";
int run_codex_waiter(std::span<const std::string> words);

}  // namespace palms::agents::hooks
