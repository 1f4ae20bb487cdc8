// The user's config.toml. Without the file, every setting has its default.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "base/time.hpp"
#include "store/home.hpp"

namespace palms::store {

struct Config {
  // RE2 patterns for the command lines of processes that no sweep ends.
  std::vector<std::string> shared_helpers;
  std::uint64_t max_disk_bytes = std::uint64_t{1} << 30;
  Millis max_age = std::chrono::days(14);
  std::uint64_t max_watches = 100000;  // folders of one workspace
  Millis daemon_idle = std::chrono::minutes(30);
};

// The error names the file, the line and the fix.
Result<Config> load_config(const Home& home);

}  // namespace palms::store
