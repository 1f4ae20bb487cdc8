// Each of these does what a client or a user would do, and fails with what went wrong.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "agents/doctor/sandbox.hpp"
#include "agents/setup/server_entry.hpp"

namespace palms::agents::doctor {

// A command goes through a keeper, and its event and output come back.
Result<> try_run(Sandbox& sandbox);

// `program` is this version of PALMS.
Result<> try_program(Sandbox& sandbox, const std::string& program);

// The server answers the handshake, and lists spawn_task.
Result<> try_server(Sandbox& sandbox, const setup::ConfiguredServer& server);

// At the start of a conversation, the hook tells of a live run.
Result<> try_hook(Sandbox& sandbox, const std::vector<std::string>& arguments,
                  std::string_view event);

// A shell call becomes a run, and its bytes and exit code pass unchanged. MCP servers start.
Result<> try_prefix(Sandbox& sandbox, const std::string& program);
// The same in opencode's way, and with the variables that name a start-up file.
Result<> try_shell_link(Sandbox& sandbox, const std::string& link);
Result<> try_startup_file(Sandbox& sandbox, const std::string& shell, os::Environment variables);

}  // namespace palms::agents::doctor
