#include "cli/console.hpp"

#include "base/json.hpp"
#include "os/system.hpp"

namespace palms::cli {
namespace {

constexpr const char* of_standard_output = "standard output: ";

}  // namespace

Result<> print(std::string_view text) {
  if (text.empty()) return {};
  const auto written = os::standard_output().write(text);
  if (!written) return fail(written.error().code, of_standard_output + written.error().message);
  return {};
}

bool is_reader_gone(const Error& error) {
  return error.code == Errc::BrokenPipe && error.message.starts_with(of_standard_output);
}

void print_aside(std::string_view text) {
  [[maybe_unused]] const auto written = os::standard_error().write(text);
}

std::string json_line(const Json& object) {
  return dump_json(object) + "\n";
}

}  // namespace palms::cli
