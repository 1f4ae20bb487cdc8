// Runs a short-lived helper program, such as git, and captures what it prints. Any thread may call
// it. The helper is over when the call returns, and the call returns within its time limit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "base/time.hpp"
#include "os/system.hpp"

namespace palms::os {

struct HelperOptions {
  std::string_view input;
  Millis timeout{10000};
  std::size_t max_output_bytes = std::size_t{64} << 20;
  // Takes the output piece by piece, in place of HelperResult::output and its limit.
  std::function<void(std::string_view)> on_output;
};

struct HelperResult {
  std::int64_t code = 0;  // 128 + n after signal n
  std::string output;
  std::string errors;  // their start
};

// Errc::NotFound when the program is missing. Past a limit it is killed, and that is an error.
Result<HelperResult> run_helper(const std::vector<std::string>& arguments,
                                const Environment& environment, const std::string& folder,
                                const HelperOptions& options);

}  // namespace palms::os
