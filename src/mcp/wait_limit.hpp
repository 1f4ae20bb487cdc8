// How long a call may block before its client gives up on it.
#pragma once

#include <optional>
#include <string_view>

#include "base/time.hpp"

namespace palms::mcp {

struct WaitLimit {
  Millis longest_wait{};         // ends just before the client's limit
  bool certain = false;          // false: a guess, which a call's own `wait_ms` may exceed
  bool needs_heartbeat = false;  // progress extends the limit, or may

  // The time to wait for a call that asks for `asked`, or for as long as it can.
  Millis allow(std::optional<Millis> asked) const;
};

// `configured` is the limit that the user gave the client, which a server cannot see by itself.
WaitLimit wait_limit_of(std::string_view client_name, bool takes_progress,
                        std::optional<Millis> configured);

}  // namespace palms::mcp
