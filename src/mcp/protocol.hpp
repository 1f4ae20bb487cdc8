// Reads a client's bytes and gives every request exactly one response, or hands it to whoever will.
// No input ends it or makes it grow without bound. It does no I/O and touches no run itself.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "mcp/framing.hpp"
#include "mcp/jsonrpc.hpp"
#include "mcp/revision.hpp"

namespace palms::mcp {

constexpr std::size_t max_batch_messages = 1024;
constexpr std::size_t max_subscriptions = 64;

// Takes the requests that touch runs: `tools/call` and `tasks/*`.
class Executor {
 public:
  virtual ~Executor() = default;

  // Does not block. The exchange is settled once, now or later.
  virtual void start(Request request, std::shared_ptr<Exchange> exchange) = 0;
  // Ends the wait of that request, which then gets no response. An unknown id is ignored.
  virtual void cancel(const Json& id) = 0;
  // Gets each response and notification of the client.
  virtual void hear(const Json& /*message*/) {}
};

class Protocol {
 public:
  Protocol(Send send, Executor& executor);
  Protocol(const Protocol&) = delete;
  Protocol& operator=(const Protocol&) = delete;

  void receive(std::string_view bytes) { lines_.feed(bytes); }
  void end_input();

 private:
  void on_line(std::string_view line);
  void on_batch(Json& batch);
  void on_message(Json json, const std::shared_ptr<Exchange>& exchange, bool in_batch);
  void on_notification(const Message& message);
  void on_request(Request request, const std::shared_ptr<Exchange>& exchange);

  RpcResult<Peer> identify(const Message& message);
  RpcResult<Json> subscribe(const Request& request);
  Json refusal(const Json& id, const RpcError& error) const;
  void refuse_unparsed(const std::string& id_text, const std::string& problem);

  Send send_;
  Executor& executor_;
  LineReader lines_;
  std::optional<Peer> handshake_;
  bool heard_stateless_ = false;
  std::vector<Request> subscriptions_;
};

}  // namespace palms::mcp
