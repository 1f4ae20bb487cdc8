#pragma once

#include <string>
#include <string_view>

namespace palms {

// 128 bits as 32 hex digits. It tells contents apart; it is no defence against a forger.
std::string hash_of(std::string_view bytes);

}  // namespace palms
