// The address in `ready.url`. PALMS speaks only to this machine.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace palms::task {

struct ReadyUrl {
  std::vector<std::string> addresses;  // numeric; each is tried in turn
  std::uint16_t port = 80;
  std::string request;  // the bytes to send
};

// `$PORT` in it stands for `given_port`, where that is not 0. An error says what is wrong with it.
Result<ReadyUrl> parse_ready_url(std::string url, std::int64_t given_port);

}  // namespace palms::task
