// JSON-RPC 2.0 as MCP narrows it: ids are strings or integers, and params are an object.
#pragma once

#include <string>
#include <string_view>
#include <tl/expected.hpp>

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include "base/json.hpp"

namespace palms::mcp {

enum class RpcCode {
  Parse = -32700,
  InvalidRequest = -32600,
  NoSuchMethod = -32601,
  InvalidParams = -32602,
  Internal = -32603,
  MissingCapability = -32021,
  UnsupportedVersion = -32022,
};

struct RpcError {
  RpcCode code = RpcCode::Internal;
  std::string message;
  Json data;
};

template <typename T>
using RpcResult = tl::expected<T, RpcError>;

tl::unexpected<RpcError> rpc_fail(RpcCode code, std::string message, Json data = {});
// Bad input and unknown ids are the request's fault, and all else is the server's.
tl::unexpected<RpcError> rpc_fail(const Error& error);

struct Message {
  enum class Kind { Request, Notification, Response };

  Kind kind = Kind::Request;
  Json id;
  std::string method;
  Json params;  // an object, or null when absent
};

// Also the rule for a progress token.
bool is_id(const Json& value);

RpcResult<Message> read_message(Json json);

Json response_to(const Json& id, RpcResult<Json> outcome);
Json notification_of(std::string_view method, Json params);

// Writes one message whole, and says whether it was flushed. Any thread may call it.
using Send = std::function<bool(const Json&)>;

// The way back for one line of input: a single response, or a batch's responses as one array.
class Exchange {
 public:
  // `messages` is the number of calls of settle() to come.
  Exchange(Send send, bool batch, std::size_t messages);

  // Gives one message its response, or with null none. The last one sends them.
  void settle(Json response);

  // Whether the client may have the responses by now. Never blocks.
  bool settled() const { return unsettled_ == 0; }

  // Waits until every message is settled, and says whether the responses were flushed.
  bool flushed();

 private:
  Send send_;
  bool batch_;
  std::mutex mutex_;
  std::condition_variable sent_;
  std::atomic<std::size_t> unsettled_;
  Json responses_ = Json::array();
  std::optional<bool> flushed_;
};

}  // namespace palms::mcp
