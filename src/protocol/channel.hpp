// Carries messages between PALMS's own processes, over a socket or a pair of pipes.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/json_fwd.hpp"
#include "os/stream.hpp"
#include "protocol/frames.hpp"

namespace palms::protocol {

class Channel {
 public:
  Channel(os::Loop& loop, os::File socket);
  Channel(os::Loop& loop, os::File incoming, os::File outgoing);

  // `on_close` comes once, and may destroy the channel. `on_message` must not.
  void listen(std::function<void(const Json&)> on_message, std::function<void()> on_close);
  void send(const Json& message);

  // Of what was sent, the bytes that the other side has not taken yet.
  std::size_t queued() const;
  void on_flushed(std::function<void()> callback);

 private:
  os::Stream incoming_;
  std::unique_ptr<os::Stream> own_outgoing_;
  os::Stream* outgoing_;
  std::function<void(const Json&)> on_message_;
  FrameReader frames_;
};

}  // namespace palms::protocol
