#include "protocol/channel.hpp"

#include <utility>

namespace palms::protocol {

Channel::Channel(os::Loop& loop, os::File socket)
    : incoming_(loop, std::move(socket)), outgoing_(&incoming_) {}

Channel::Channel(os::Loop& loop, os::File incoming, os::File outgoing)
    : incoming_(loop, std::move(incoming)),
      own_outgoing_(std::make_unique<os::Stream>(loop, std::move(outgoing))),
      outgoing_(own_outgoing_.get()) {}

void Channel::listen(std::function<void(const Json&)> on_message, std::function<void()> on_close) {
  on_message_ = std::move(on_message);
  incoming_.read([this](std::string_view bytes) { frames_.take(bytes, on_message_); },
                 std::move(on_close));
}

void Channel::send(const Json& message) {
  outgoing_->write(frame_of(message));
}

std::size_t Channel::queued() const {
  return outgoing_->queued();
}

void Channel::on_flushed(std::function<void()> callback) {
  outgoing_->on_flushed(std::move(callback));
}

}  // namespace palms::protocol
