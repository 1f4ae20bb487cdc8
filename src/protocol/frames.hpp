// The form of a message on a stream: its length, and then its MessagePack form.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/json_fwd.hpp"

namespace palms::protocol {

std::string frame_of(const Json& message);

class FrameReader {
 public:
  // Gives each message that `bytes` completes. After one of over 64 MiB it gives none again.
  void take(std::string_view bytes, const std::function<void(const Json&)>& on_message);
  bool broken() const { return broken_; }

 private:
  std::string pending_;
  bool broken_ = false;
};

}  // namespace palms::protocol
