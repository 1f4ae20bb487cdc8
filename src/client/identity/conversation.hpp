// What hooks know of an agent's conversation, and its other calls cannot see.
//
// A hook records its conversation against the client's process, which is an ancestor of the MCP
// server and of every shell call too. Nothing here reports a fault: an agent whose hook could not
// record is known by the ids in its environment.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "client/session.hpp"
#include "os/process.hpp"

namespace palms::client {

// Whether a client's id can name a caller, which goes into an environment variable, an argument and
// lines that people read.
bool is_plain_id(std::string_view id);

// The nearest ancestor that is not a shell. None for an orphan, since all descend from its parent.
std::optional<os::Process> client_process();

// Writes only when that process had another conversation, or none.
void record_conversation(Session& session, os::ProcessId client, const std::string& conversation);

// The conversation of the nearest ancestor that has one, or the subagent of it whose shell call
// this process belongs to; inside a call of the prefix, that call's caller. Else empty.
std::string recorded_caller(store::State& state, const os::Process& self,
                            const std::vector<os::Process>& ancestors);

// Tells one call of an MCP tool from others. Either part may be empty.
struct CallKey {
  std::string id;      // where the client gives the same one to the hook and to the server
  std::string digest;  // where it may not
};

std::string digest_of_call(std::string_view tool, const Json& arguments);

// From the hook before the call: it is made by this session's caller, in this session's folder.
void announce_tool_call(Session& session, os::ProcessId client, const CallKey& key);

struct Origin {
  std::string caller;
  std::string folder;
};

// From the MCP server. An announcement is taken once.
std::optional<Origin> take_tool_call(store::State& state, const CallKey& key);

// From the hooks around a shell call of the subagent that is this session's caller.
void announce_shell_call(Session& session, os::ProcessId client, const std::string& command);
void withdraw_shell_call(Session& session, const std::string& command);

// This session's caller has finished: `successor` gets its live runs and what it has not been told.
void transfer_runs(Session& session, const std::string& successor);

}  // namespace palms::client
