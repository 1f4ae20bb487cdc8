#include "protocol/channel.hpp"

#include <utility>

#include "base/json.hpp"

namespace palms::protocol {
namespace {

constexpr std::size_t length_bytes = 4;
constexpr std::size_t most_message_bytes = std::size_t{64} << 20;

std::size_t length_at(std::string_view bytes) {
  std::size_t length = 0;
  for (const char byte : bytes.substr(0, length_bytes))
    length = (length << 8) | static_cast<unsigned char>(byte);
  return length;
}

}  // namespace

Channel::Channel(os::Loop& loop, os::File socket)
    : incoming_(loop, std::move(socket)), outgoing_(&incoming_) {}

Channel::Channel(os::Loop& loop, os::File incoming, os::File outgoing)
    : incoming_(loop, std::move(incoming)),
      own_outgoing_(std::make_unique<os::Stream>(loop, std::move(outgoing))),
      outgoing_(own_outgoing_.get()) {}

void Channel::listen(std::function<void(const Json&)> on_message, std::function<void()> on_close) {
  on_message_ = std::move(on_message);
  incoming_.read([this](std::string_view bytes) { take(bytes); }, std::move(on_close));
}

void Channel::take(std::string_view bytes) {
  if (broken_) return;
  pending_.append(bytes);
  std::string_view rest = pending_;
  while (rest.size() >= length_bytes) {
    const auto length = length_at(rest);
    broken_ = length > most_message_bytes;
    if (broken_ || rest.size() < length_bytes + length) break;
    if (const auto message = unpack(rest.substr(length_bytes, length))) on_message_(*message);
    rest.remove_prefix(length_bytes + length);
  }
  if (rest.empty()) {
    std::string().swap(pending_);  // an idle keeper holds no buffer
  } else {
    pending_.erase(0, pending_.size() - rest.size());
  }
}

void Channel::send(const Json& message) {
  auto bytes = pack(message);
  std::string length(length_bytes, '\0');
  for (std::size_t i = 0; i < length_bytes; ++i) {
    length[i] = static_cast<char>(bytes.size() >> (8 * (length_bytes - 1 - i)));
  }
  outgoing_->write(std::move(bytes.insert(0, length)));
}

std::size_t Channel::queued() const {
  return outgoing_->queued();
}

void Channel::on_flushed(std::function<void()> callback) {
  outgoing_->on_flushed(std::move(callback));
}

}  // namespace palms::protocol
