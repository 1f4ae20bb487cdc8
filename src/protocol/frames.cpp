#include "protocol/frames.hpp"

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

std::string frame_of(const Json& message) {
  auto bytes = pack(message);
  std::string length(length_bytes, '\0');
  for (std::size_t i = 0; i < length_bytes; ++i) {
    length[i] = static_cast<char>(bytes.size() >> (8 * (length_bytes - 1 - i)));
  }
  bytes.insert(0, length);
  return bytes;
}

void FrameReader::take(std::string_view bytes, const std::function<void(const Json&)>& on_message) {
  if (broken_) return;
  pending_.append(bytes);
  std::string_view rest = pending_;
  while (rest.size() >= length_bytes) {
    const auto length = length_at(rest);
    broken_ = length > most_message_bytes;
    if (broken_ || rest.size() < length_bytes + length) break;
    if (const auto message = unpack(rest.substr(length_bytes, length))) on_message(*message);
    rest.remove_prefix(length_bytes + length);
  }
  if (rest.empty()) {
    std::string().swap(pending_);  // an idle keeper holds no buffer
  } else {
    pending_.erase(0, pending_.size() - rest.size());
  }
}

}  // namespace palms::protocol
