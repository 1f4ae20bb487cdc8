// The process that holds the one connection to a host, and a proxy for each run there.
#pragma once

#include <span>
#include <string>

namespace palms::remote {

// The words are the host and the state folder. It leaves soon after its last run.
int run_gateway(std::span<const std::string> words);

}  // namespace palms::remote
