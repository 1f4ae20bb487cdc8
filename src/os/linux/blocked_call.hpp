// What a thread of another process is blocked in. For use inside os/, on Linux.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace palms::os {

struct BlockedCall {
  long number = 0;
  std::array<std::uint64_t, 2> arguments{};

  bool is_any_of(std::initializer_list<long> numbers) const {
    return std::ranges::count(numbers, number) > 0;
  }
};

using Descriptors = std::vector<std::uint64_t>;

std::vector<std::string> threads_of(std::int64_t pid);
// Empty while the thread runs, and an error where this user may not ask.
Result<std::optional<BlockedCall>> blocked_call_of(std::int64_t pid, const std::string& thread);
// None for a sleep or a lock. Empty when that cannot be told.
std::optional<Descriptors> descriptors_awaited_by(std::int64_t pid, const BlockedCall& call);
// A path, or a name such as "pipe:[12]".
std::string target_of(std::int64_t pid, std::uint64_t descriptor);

}  // namespace palms::os
