#include "mcp/jsonrpc.hpp"

#include <utility>

namespace palms::mcp {

tl::unexpected<RpcError> rpc_fail(RpcCode code, std::string message, Json data) {
  return tl::unexpected(RpcError{code, std::move(message), std::move(data)});
}

tl::unexpected<RpcError> rpc_fail(const Error& error) {
  const bool of_request =
      error.code == Errc::BadInput || error.code == Errc::NotFound || error.code == Errc::Exists;
  return rpc_fail(of_request ? RpcCode::InvalidParams : RpcCode::Internal, error.message);
}

bool is_id(const Json& value) {
  return value.is_string() || value.is_number_integer();
}

RpcResult<Message> read_message(Json json) {
  const auto invalid = [](const char* problem) {
    return rpc_fail(RpcCode::InvalidRequest, problem);
  };
  if (!json.is_object()) return invalid("a message must be a JSON object");
  // Answering a response, even a faulty one, could start an endless exchange of errors.
  if (!json.contains("method") && (json.contains("result") || json.contains("error"))) {
    return Message{.kind = Message::Kind::Response};
  }
  if (text_of(json, "jsonrpc") != "2.0") return invalid(R"("jsonrpc" must be "2.0")");
  if (!member(json, "method").is_string()) return invalid(R"("method" must be a string)");

  Message message{.id = member(json, "id"), .method = text_of(json, "method")};
  message.params = std::move(json["params"]);
  if (!json.contains("id")) {
    message.kind = Message::Kind::Notification;
  } else if (!is_id(message.id)) {
    return invalid(R"("id" must be a string or an integer)");
  } else if (!message.params.is_null() && !message.params.is_object()) {
    return rpc_fail(message.params.is_array() ? RpcCode::InvalidParams : RpcCode::InvalidRequest,
                    R"("params" must be an object)");
  }
  return message;
}

Json response_to(const Json& id, RpcResult<Json> outcome) {
  Json response{{"jsonrpc", "2.0"}, {"id", id}};
  if (outcome) {
    response["result"] = std::move(*outcome);
    return response;
  }
  const auto& error = outcome.error();
  response["error"] = {{"code", static_cast<int>(error.code)}, {"message", error.message}};
  if (!error.data.is_null()) response["error"]["data"] = error.data;
  return response;
}

Json notification_of(std::string_view method, Json params) {
  return {{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}};
}

Exchange::Exchange(Send send, bool batch, std::size_t messages)
    : send_(std::move(send)), batch_(batch), unsettled_(messages) {}

void Exchange::settle(Json response) {
  const std::scoped_lock lock(mutex_);
  if (!response.is_null()) responses_.push_back(std::move(response));
  if (--unsettled_ > 0) return;
  flushed_ = !responses_.empty() && send_(batch_ ? responses_ : responses_.front());
  sent_.notify_all();
}

bool Exchange::flushed() {
  std::unique_lock lock(mutex_);
  sent_.wait(lock, [this] { return flushed_.has_value(); });
  return *flushed_;
}

}  // namespace palms::mcp
