// Whatever comes from a keeper, a caller or another machine is ignored, or is a message that
// survives being passed on. An input is tried as a stream of frames, and as one message in JSON.
#include "protocol/messages.hpp"

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "protocol/frames.hpp"
#include "protocol/host_messages.hpp"
#include "protocol/launch.hpp"
#include "require.hpp"
#include "store/live_notices.hpp"

namespace {

using namespace palms;

void check_round_trip(const Json& json, auto read) {
  const auto message = read(json);
  if (!message) return;
  const auto written = protocol::to_json(*message);
  const auto again = read(written);
  require(again && pack(protocol::to_json(*again)) == pack(written),
          "a message reads back the same");
}

void take(const Json& json) {
  check_round_trip(json, protocol::request_from);
  check_round_trip(json, protocol::reply_from);
  check_round_trip(json, protocol::host_message_from);
  (void)protocol::launch_from(json);
  (void)store::notices_after(store::parse_live_notices(dump_json(member(json, "notices"))), 0);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  protocol::FrameReader frames;
  frames.take(bytes.substr(0, size / 2), take);
  frames.take(bytes.substr(size / 2), take);
  if (const auto json = unpack(bytes)) take(*json);
  if (const auto json = parse_json(bytes))
    protocol::FrameReader().take(protocol::frame_of(*json), take);
  return 0;
}
