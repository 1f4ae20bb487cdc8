// What ssh runs on the far machine: a caller there that acts for a gateway. It holds no fact of
// its own, so the runs go on when it ends with its link.
#pragma once

#include <span>
#include <string>

namespace palms::remote {

// With the word "version" it only prints protocol::relay_version.
int run_relay(std::span<const std::string> words);

}  // namespace palms::remote
