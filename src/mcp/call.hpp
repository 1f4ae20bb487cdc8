// One request that touches runs, from its arrival to its response. It belongs to one thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "client/reply.hpp"
#include "client/wait/wait.hpp"
#include "mcp/jsonrpc.hpp"
#include "mcp/revision.hpp"
#include "mcp/roots.hpp"
#include "mcp/wait_limit.hpp"
#include "os/loop.hpp"

namespace palms::mcp {

class Call {
 public:
  // `notify` takes the call's progress.
  Call(const Request& request, Roots& roots, Send notify);

  const Request& request() const { return request_; }
  client::Session& session() { return session_; }

  // Fails when nothing shows that the session's folder is the one that the agent means.
  Result<> require_known_folder() const;

  // `asked`, or as long as the client allows.
  Millis wait_time(std::optional<Millis> asked = {}) const { return wait_limit_.allow(asked); }

  // For a wait on runs: it ends on a notice or after wait_time(), and passes on streamed output.
  client::WaitOptions wait_options(std::optional<Millis> asked);

  // What the response tells. It is marked as told once the response is flushed.
  client::Reply told;

 private:
  void report(const std::string& message);
  void heartbeat();

  const Request& request_;
  Send notify_;
  Json progress_token_;
  WaitLimit wait_limit_;
  std::string folder_doubt_;
  client::Session session_;
  os::Timer heartbeat_timer_;
  Millis began_;
  std::int64_t reports_ = 0;
};

}  // namespace palms::mcp
