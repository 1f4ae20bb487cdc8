// The callers that are connected to a keeper. None of them can hold the keeper up, except the shell
// prefix, whose reading paces the command as a pipe would.
#pragma once

#include <functional>
#include <list>
#include <memory>

#include "base/json_fwd.hpp"
#include "protocol/channel.hpp"
#include "protocol/messages.hpp"

namespace palms::keeper {

struct Peer {
  std::unique_ptr<protocol::Channel> channel;
  bool wants_progress = false;
  bool wants_output = false;
  bool attached = false;  // a person's terminal: it gets the raw output too, and paces nothing
  bool may_be_dropped = false;   // it would connect again, and all that it sent is safe to repeat
  std::shared_ptr<Peer*> alive;  // for callbacks that may outlast it

  void send(const protocol::Reply& reply) const;
};

class Peers {
 public:
  struct Handlers {
    std::function<void(Peer&, const Json&)> on_message;
    std::function<void()> on_flow;  // a peer has caught up or gone
  };

  explicit Peers(Handlers handlers) : handlers_(std::move(handlers)) {}

  Peer& add(std::unique_ptr<protocol::Channel> channel);
  // For a caller that has connected. Too many would leave the keeper no descriptor with which to
  // hear a stop or to find its tree, so they then take turns.
  void admit(std::unique_ptr<protocol::Channel> channel);

  void tell_all(const protocol::Reply& reply);
  void tell(bool Peer::* wish, const protocol::Reply& reply);
  bool any(bool Peer::* wish) const;

  // Whether a peer that takes the raw output is too far behind.
  bool output_is_backed_up() const;
  // Whether all was taken by every peer, or by those with that wish.
  bool flushed(bool Peer::* wish = nullptr) const;
  bool empty() const { return peers_.empty(); }
  void close_all() { peers_.clear(); }

 private:
  Handlers handlers_;
  std::list<Peer> peers_;
};

}  // namespace palms::keeper
