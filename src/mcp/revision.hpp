// The revisions of MCP, and which one a request speaks.
//
// Up to 2025-11-25 a client says who it is once, in `initialize`. From 2026-07-28 on there is no
// handshake, and every request says it in `_meta`. One process serves both.
#pragma once

#include <string>
#include <string_view>

#include "mcp/jsonrpc.hpp"

namespace palms::mcp {

enum class Revision { Nov2024, Mar2025, Jun2025, Nov2025, Jul2026 };

constexpr const char* tasks_extension = "io.modelcontextprotocol/tasks";

// What is known of the sender of a request.
struct Peer {
  Revision revision = Revision::Nov2025;
  std::string name;
  bool declares_tasks = false;  // the extension
  bool has_roots = false;

  bool stateless() const { return revision >= Revision::Jul2026; }
};

struct Request {
  Json id;
  std::string method;
  Json params;
  Peer peer;
};

// A version that is not served gets the latest one that has a handshake.
RpcResult<Peer> peer_from_handshake(const Json& params);

// Whether `_meta` has any key of the stateless revision.
bool claims_stateless(const Json& params);
RpcResult<Peer> peer_from_meta(const Json& params);

// The results of `initialize` and `server/discover`.
Json handshake_result(Revision revision);
Json discovery_result();

// Adds how long a client may keep `result`, where the revision asks for that.
Json cacheable(const Peer& peer, Json result);

// The response, with what the request's revision wants in every result.
Json response_for(const Request& request, RpcResult<Json> outcome);

}  // namespace palms::mcp
