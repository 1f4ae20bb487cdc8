#include "keeper/peers.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "os/detach.hpp"

namespace palms::keeper {
namespace {

constexpr std::size_t own_descriptors = 16;  // and half of the others, for its passing needs
constexpr std::size_t most_queued_output = std::size_t{512} << 10;
// A peer this far behind is suspended. It will find what it missed in the run folder.
constexpr std::size_t most_queued_news = std::size_t{4} << 20;

void send_unless_stalled(Peer& peer, const Json& message) {
  if (peer.wants_output || peer.channel->queued() < most_queued_news) peer.channel->send(message);
}

}  // namespace

void Peer::send(const protocol::Reply& reply) const {
  channel->send(protocol::to_json(reply));
}

Peer& Peers::add(std::unique_ptr<protocol::Channel> channel) {
  const auto place = peers_.insert(peers_.end(), Peer{std::move(channel)});
  place->channel->on_flushed(handlers_.on_flow);
  place->channel->listen(
      [this, place](const Json& message) { handlers_.on_message(*place, message); },
      [this, place] {
        peers_.erase(place);
        handlers_.on_flow();
      });
  return *place;
}

void Peers::admit(std::unique_ptr<protocol::Channel> channel) {
  if (2 * peers_.size() + own_descriptors >= os::raise_open_file_limit()) {
    const auto oldest = std::ranges::find_if(peers_, &Peer::may_be_dropped);
    if (oldest != peers_.end()) peers_.erase(oldest);
  }
  add(std::move(channel)).may_be_dropped = true;
}

void Peers::tell_all(const protocol::Reply& reply) {
  const auto message = protocol::to_json(reply);
  for (auto& peer : peers_) send_unless_stalled(peer, message);
}

void Peers::tell(bool Peer::* wish, const protocol::Reply& reply) {
  if (!any(wish)) return;
  const auto message = protocol::to_json(reply);
  for (auto& peer : peers_) {
    if (peer.*wish) send_unless_stalled(peer, message);
  }
}

bool Peers::any(bool Peer::* wish) const {
  return std::ranges::any_of(peers_, wish);
}

bool Peers::output_is_backed_up() const {
  return std::ranges::any_of(peers_, [](const Peer& peer) {
    return peer.wants_output && peer.channel->queued() > most_queued_output;
  });
}

bool Peers::flushed(bool Peer::* wish) const {
  return std::ranges::none_of(peers_, [&](const Peer& peer) {
    return (wish == nullptr || peer.*wish) && peer.channel->queued() > 0;
  });
}

}  // namespace palms::keeper
