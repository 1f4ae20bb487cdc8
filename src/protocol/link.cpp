#include "protocol/link.hpp"

#include <algorithm>
#include <utility>

#include "base/json.hpp"
#include "os/endpoint.hpp"

namespace palms::protocol {
namespace {

constexpr Millis longest_retry_pause{1000};

}  // namespace

Link::Link(os::Loop& loop, store::Run run, std::unique_ptr<Channel> channel)
    : loop_(loop), run_(std::move(run)), channel_(std::move(channel)), retry_(loop) {
  channel_ ? listen() : connect();
}

void Link::connect() {
  const auto folder = run_.folder();
  auto socket = os::connect_endpoint(folder.path());
  auto probe = folder.look();
  if (probe.as != store::RunProbe::As::Live) {
    record_ = std::move(probe.outcome);
    vanished_ = !record_;
    if (on_change) on_change();
    return;
  }
  if (socket) {
    unreachable_.clear();
    channel_ = std::make_unique<Channel>(loop_, std::move(*socket));
    listen();
    unanswered_ = static_cast<int>(std::ranges::count_if(sent_, gets_answer));
    for (const auto& request : sent_) channel_->send(to_json(request));
    return;
  }
  // A dying keeper closes its socket a moment before its lock. Only where the socket is forbidden
  // or has been removed does this go on, and then it is the one way left to see the end.
  if (pause_ == longest_retry_pause) unreachable_ = socket.error().message;
  retry_.start(std::exchange(pause_, std::min(pause_ * 2, longest_retry_pause)),
               [this] { connect(); });
}

void Link::listen() {
  channel_->listen([this](const Json& message) { take(message); },
                   [this] {
                     channel_.reset();
                     if (ended()) return;
                     pause_ = std::min(pause_ * 2, longest_retry_pause);
                     retry_.start(pause_, [this] { connect(); });
                   });
}

void Link::take(const Json& message) {
  const auto reply = ended() ? std::nullopt : reply_from(message);
  if (!reply) return;
  if (const auto* record = record_in(*reply)) record_ = *record;
  if (is_answer(*reply)) --unanswered_;
  if (std::holds_alternative<reply::Stuck>(*reply)) stuck_ = true;
  if (on_reply) on_reply(*reply);
  if (on_change && (std::holds_alternative<reply::Changed>(*reply) || ended())) on_change();
}

void Link::send(const Request& request) {
  if (over()) return;
  if (gets_answer(request)) ++unanswered_;
  sent_.push_back(request);
  send_once(request);
}

void Link::send_once(const Request& request) {
  if (channel_ && !over()) channel_->send(to_json(request));
}

}  // namespace palms::protocol
