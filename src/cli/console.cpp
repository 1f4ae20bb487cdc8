#include "cli/console.hpp"

#include "base/json.hpp"
#include "os/system.hpp"

namespace palms::cli {

Result<> print(std::string_view text) {
  if (text.empty()) return {};
  const auto written = os::standard_output().write(text);
  if (!written) return fail(written.error().code, "standard output: " + written.error().message);
  return {};
}

void print_aside(std::string_view text) {
  [[maybe_unused]] const auto written = os::standard_error().write(text);
}

std::string json_line(const Json& object) {
  return dump_json(object) + "\n";
}

}  // namespace palms::cli
