#include "mcp/protocol.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "mcp/tools.hpp"

namespace palms::mcp {
namespace {

constexpr const char* subscription_key = "io.modelcontextprotocol/subscriptionId";

struct Method {
  std::string_view name;
  Revision first;
  Revision last;
};

constexpr Method served_methods[] = {
    {"initialize", Revision::Nov2024, Revision::Nov2025},
    {"ping", Revision::Nov2024, Revision::Nov2025},
    {"server/discover", Revision::Jul2026, Revision::Jul2026},
    {"subscriptions/listen", Revision::Jul2026, Revision::Jul2026},
    {"tools/list", Revision::Nov2024, Revision::Jul2026},
    {"tools/call", Revision::Nov2024, Revision::Jul2026},
    {"tasks/get", Revision::Nov2025, Revision::Jul2026},
    {"tasks/cancel", Revision::Nov2025, Revision::Jul2026},
    {"tasks/result", Revision::Nov2025, Revision::Nov2025},
    {"tasks/list", Revision::Nov2025, Revision::Nov2025},
    {"tasks/update", Revision::Jul2026, Revision::Jul2026},
};

const Method* method_named(std::string_view name) {
  const auto* found = std::ranges::find(served_methods, name, &Method::name);
  return found == std::end(served_methods) ? nullptr : found;
}

RpcResult<void> check_method(const Request& request) {
  const auto* method = method_named(request.method);
  const auto& peer = request.peer;
  if (method == nullptr || peer.revision < method->first || peer.revision > method->last) {
    return rpc_fail(RpcCode::NoSuchMethod,
                    fmt::format("no method \"{}\"{}", one_line(request.method, 80),
                                method == nullptr ? "" : " in this revision of the protocol"));
  }
  if (peer.stateless() && request.method.starts_with("tasks/") && !peer.declares_tasks) {
    Json data;
    data["requiredCapabilities"]["extensions"][tasks_extension] = Json::object();
    return rpc_fail(RpcCode::MissingCapability, "this request does not declare the tasks extension",
                    std::move(data));
  }
  return {};
}

}  // namespace

Protocol::Protocol(Send send, Executor& executor)
    : send_(std::move(send)),
      executor_(executor),
      lines_(max_request_bytes,
             {.on_line = [this](std::string_view line) { on_line(line); },
              .on_oversized =
                  [this](const std::string& id) {
                    refuse_unparsed(id, fmt::format("the request is over the limit of {} MiB",
                                                    max_request_bytes >> 20));
                  }}) {}

void Protocol::end_input() {
  lines_.finish();
  for (const auto& request : std::exchange(subscriptions_, {})) {
    Json result;
    result["_meta"][subscription_key] = request.id;
    send_(response_for(request, std::move(result)));
  }
}

void Protocol::on_line(std::string_view line) {
  auto json = parse_json(line);
  if (json && json->is_array()) {
    on_batch(*json);
  } else if (json) {
    on_message(std::move(*json), std::make_shared<Exchange>(send_, false, 1), false);
  } else if (json.error().message.starts_with("not valid JSON")) {
    send_(refusal({}, {RpcCode::Parse, json.error().message}));
  } else {
    IdScanner scanner;
    scanner.feed(line);
    refuse_unparsed(scanner.id(), json.error().message);
  }
}

void Protocol::on_batch(Json& batch) {
  if (!handshake_ || handshake_->revision != Revision::Mar2025) {
    send_(refusal({}, {RpcCode::InvalidRequest,
                       "only revision 2025-03-26 has batches; send one message a line"}));
  } else if (batch.empty() || batch.size() > max_batch_messages) {
    send_(refusal({}, {RpcCode::InvalidRequest,
                       fmt::format("a batch must have 1 to {} messages", max_batch_messages)}));
  } else {
    const auto exchange = std::make_shared<Exchange>(send_, true, batch.size());
    for (auto& json : batch) on_message(std::move(json), exchange, true);
  }
}

void Protocol::on_message(Json json, const std::shared_ptr<Exchange>& exchange, bool in_batch) {
  const auto id = member(json, "id");
  if (id.is_null() || member(json, "method").is_null()) executor_.hear(json);
  auto message = read_message(std::move(json));
  if (!message) {
    exchange->settle(refusal(id, message.error()));
  } else if (message->kind != Message::Kind::Request) {
    on_notification(*message);
    exchange->settle({});
  } else if (in_batch && (message->method == "initialize" || claims_stateless(message->params))) {
    exchange->settle(refusal(id, {RpcCode::InvalidRequest, "this request cannot be in a batch"}));
  } else if (auto peer = identify(*message)) {
    on_request({id, std::move(message->method), std::move(message->params), std::move(*peer)},
               exchange);
  } else {
    exchange->settle(refusal(id, peer.error()));
  }
}

void Protocol::on_notification(const Message& message) {
  const auto& id = member(message.params, "requestId");
  if (message.method != "notifications/cancelled" || !is_id(id)) return;
  std::erase_if(subscriptions_, [&](const Request& request) { return request.id == id; });
  executor_.cancel(id);
}

RpcResult<Peer> Protocol::identify(const Message& message) {
  if (message.method == "initialize") {
    auto peer = peer_from_handshake(message.params);
    if (peer) handshake_ = *peer;
    return peer;
  }
  if (claims_stateless(message.params) || message.method == "server/discover") {
    auto peer = peer_from_meta(message.params);
    heard_stateless_ = heard_stateless_ || peer.has_value();
    return peer;
  }
  if (handshake_) return *handshake_;
  // A stateless client has forgotten its `_meta`. Anyone else has skipped the handshake, as a
  // person who pipes in one request does, and is served.
  if (heard_stateless_ && message.method != "ping" && method_named(message.method) != nullptr) {
    return peer_from_meta(message.params);
  }
  return Peer{};
}

void Protocol::on_request(Request request, const std::shared_ptr<Exchange>& exchange) {
  const auto respond = [&](RpcResult<Json> outcome) {
    exchange->settle(response_for(request, std::move(outcome)));
  };
  const auto& peer = request.peer;
  if (const auto checked = check_method(request); !checked) {
    respond(tl::unexpected(checked.error()));
  } else if (request.method == "initialize") {
    respond(handshake_result(peer.revision));
  } else if (request.method == "server/discover") {
    respond(cacheable(peer, discovery_result()));
  } else if (request.method == "ping") {
    respond(Json::object());
  } else if (request.method == "tools/list") {
    respond(cacheable(peer, tool_list(peer.revision)));
  } else if (request.method != "subscriptions/listen") {
    executor_.start(std::move(request), exchange);
  } else if (auto acknowledgement = subscribe(request)) {
    exchange->settle(std::move(*acknowledgement));
  } else {
    respond(std::move(acknowledgement));
  }
}

// The server offers nothing to listen to, so it agrees to an empty set. The request stays open.
RpcResult<Json> Protocol::subscribe(const Request& request) {
  if (!member(request.params, "notifications").is_object()) {
    return rpc_fail(RpcCode::InvalidParams, R"("notifications" must be an object)");
  }
  if (subscriptions_.size() == max_subscriptions) {
    return rpc_fail(RpcCode::Internal,
                    fmt::format("{} subscriptions are open; cancel one", max_subscriptions));
  }
  subscriptions_.push_back({.id = request.id, .peer = request.peer});
  Json params{{"notifications", Json::object()}};
  params["_meta"][subscription_key] = request.id;
  return notification_of("notifications/subscriptions/acknowledged", std::move(params));
}

Json Protocol::refusal(const Json& id, const RpcError& error) const {
  if (is_id(id)) return response_to(id, tl::unexpected(error));
  // JSON-RPC says null for an id that could not be read. From 2025-11-25 on MCP leaves it out.
  auto response = response_to({}, tl::unexpected(error));
  if (handshake_ ? handshake_->revision >= Revision::Nov2025 : heard_stateless_) {
    response.erase("id");
  }
  return response;
}

void Protocol::refuse_unparsed(const std::string& id_text, const std::string& problem) {
  send_(refusal(parse_json(id_text).value_or(Json()), {RpcCode::InvalidRequest, problem}));
}

}  // namespace palms::mcp
