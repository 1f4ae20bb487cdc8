#include "mcp/revision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"

namespace palms::mcp {
namespace {

// In the order of Revision.
constexpr std::array<std::string_view, 5> revision_names{"2024-11-05", "2025-03-26", "2025-06-18",
                                                         "2025-11-25", "2026-07-28"};

constexpr std::string_view version_key = "io.modelcontextprotocol/protocolVersion";
constexpr std::string_view capabilities_key = "io.modelcontextprotocol/clientCapabilities";
constexpr std::string_view client_key = "io.modelcontextprotocol/clientInfo";

// Claude Code cuts this at 2 KB.
constexpr std::string_view instructions =
    "PALMS runs commands and reports how each really ended. Use spawn_task for builds, tests, "
    "installs, servers, watchers and anything else that may take over a few seconds. Make one "
    "call: it waits, and returns one event with the status, the exit code, a summary and the lines "
    "that explain a failure. Never sleep, poll or tail a log to learn whether a command is done, "
    "and do not check again after SUCCESS. If a record is still RUNNING, the run goes on: make the "
    "call in its `next`, or do other work and its end will come in the `notices` of a later reply. "
    "End runs with stop_task, not kill; TERMINATED is an intended stop and no failure. list_tasks "
    "finds forgotten ids. When you call these tools from a script in an exec tool, start it with "
    "`// @exec: {\"yield_time_ms\": 3600000}` so that it waits for the event.";

std::string_view revision_name(Revision revision) {
  return revision_names.at(static_cast<std::size_t>(revision));
}

std::string client_name(const Json& info) {
  return one_line(text_of(info, "name"), 100);
}

Json server_info() {
  return {{"name", "palms"}, {"version", PALMS_VERSION}};
}

Json stateless_versions() {
  return Json::array({revision_name(Revision::Jul2026)});
}

}  // namespace

RpcResult<Peer> peer_from_handshake(const Json& params) {
  if (!member(params, "protocolVersion").is_string()) {
    return rpc_fail(RpcCode::InvalidParams, R"(initialize needs a "protocolVersion" string)");
  }
  const auto asked = std::ranges::find(revision_names, text_of(params, "protocolVersion")) -
                     revision_names.begin();
  const auto served = std::min(static_cast<int>(asked), static_cast<int>(Revision::Nov2025));
  return Peer{.revision = static_cast<Revision>(served),
              .name = client_name(member(params, "clientInfo")),
              .has_roots = member(member(params, "capabilities"), "roots").is_object()};
}

bool claims_stateless(const Json& params) {
  const auto& meta = member(params, "_meta");
  return std::ranges::any_of(std::array{version_key, capabilities_key, client_key},
                             [&](std::string_view key) { return !member(meta, key).is_null(); });
}

RpcResult<Peer> peer_from_meta(const Json& params) {
  const auto missing = [](std::string_view key) {
    return rpc_fail(RpcCode::InvalidParams,
                    fmt::format(R"(params._meta lacks "{}"; send it with every request, or open )"
                                R"(with "initialize")",
                                key));
  };
  const auto& meta = member(params, "_meta");
  if (!member(meta, version_key).is_string()) return missing(version_key);
  if (const auto asked = text_of(meta, version_key); asked != revision_name(Revision::Jul2026)) {
    return rpc_fail(RpcCode::UnsupportedVersion,
                    R"(unsupported protocol version; those before 2026 open with "initialize")",
                    {{"supported", stateless_versions()}, {"requested", clip(asked, 100)}});
  }
  const auto& capabilities = member(meta, capabilities_key);
  if (!capabilities.is_object()) return missing(capabilities_key);
  return Peer{
      .revision = Revision::Jul2026,
      .name = client_name(member(meta, client_key)),
      .declares_tasks = member(member(capabilities, "extensions"), tasks_extension).is_object()};
}

Json handshake_result(Revision revision) {
  Json capabilities{{"tools", Json::object()}};
  if (revision == Revision::Nov2025) {
    auto& tasks = capabilities["tasks"];
    tasks["list"] = Json::object();
    tasks["cancel"] = Json::object();
    tasks["requests"]["tools"]["call"] = Json::object();
  }
  return {{"protocolVersion", revision_name(revision)},
          {"capabilities", std::move(capabilities)},
          {"serverInfo", server_info()},
          {"instructions", instructions}};
}

Json discovery_result() {
  Json capabilities{{"tools", Json::object()}};
  capabilities["extensions"][tasks_extension] = Json::object();
  return {{"supportedVersions", stateless_versions()},
          {"capabilities", std::move(capabilities)},
          {"instructions", instructions}};
}

Json cacheable(const Peer& peer, Json result) {
  if (peer.stateless()) {
    // An upgrade of the program may change it at any time.
    result["ttlMs"] = 0;
    result["cacheScope"] = "private";
  }
  return result;
}

Json response_for(const Request& request, RpcResult<Json> outcome) {
  if (outcome && request.peer.stateless()) {
    if (!outcome->contains("resultType")) (*outcome)["resultType"] = "complete";
    (*outcome)["_meta"]["io.modelcontextprotocol/serverInfo"] = server_info();
  }
  return response_to(request.id, std::move(outcome));
}

}  // namespace palms::mcp
