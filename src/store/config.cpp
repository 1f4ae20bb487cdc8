#include "store/config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "base/toml.hpp"
#include "os/fs.hpp"
#include "output/pattern.hpp"

namespace palms::store {
namespace {

constexpr std::size_t most_config_bytes = std::size_t{1} << 20;

// An ssh with this among its own options, which end where the remote command begins.
std::string ssh_with(std::string_view option) {
  return fmt::format(
      R"(^ssh{0}( [^- ]\S*{0})? {1})",
      R"(( -[46AaCfGgKkMNnqsTtVvXxYy]*([BbcDEeFIiJLlmOoPpQRSWw] ?\S+|o ?[A-Za-z]+ \S+)?)*)",
      option);
}

std::vector<std::string> usual_helpers() {
  return {
      R"(^(sccache|ssh-agent|gpg-agent|dirmngr|keyboxd|watchman|VBCSCompiler|SCREEN)( |$))",
      R"((?i)^(mspdbsrv( |$)|MSBuild .*[/-]nodemode))",
      R"(^tmux(:| |$))",
      R"(^ssh: .*\[mux\])",
      ssh_with(R"((-[46AaCfgNnqTtvXxY]*M[A-Za-z]*|-o ?ControlMaster[= ](yes|auto))( |$))"),
      ssh_with("-W "),  // a master's way through a jump host; it ends when its ssh does
      R"((^|^java .*| org\.gradle\.[a-z.]+)GradleDaemon( |$))",
      R"(^java .*(KotlinCompileDaemon|org\.mvndaemon\.))",
      R"(^bazel\()",
      R"(^adb .*fork-server)",
      R"(^git[ -](fsmonitor|credential-cache)--daemon)",
      R"(^dotnet .*(VBCSCompiler\.dll|MSBuild\.dll.* /nodemode))",
  };
}

Result<> read_helpers(const toml::node& value, std::vector<std::string>& helpers) {
  const auto* list = value.as_array();
  if (list == nullptr) return fail(Errc::BadInput, "must be a list of patterns in quotes");
  for (const auto& item : *list) {
    const auto source = item.value<std::string>().value_or("");
    if (source.empty()) return fail(Errc::BadInput, "must be a list of patterns in quotes");
    if (const auto pattern = output::Pattern::compile(source); !pattern) {
      return fail(Errc::BadInput, fmt::format("has a bad pattern: {}", pattern.error().message));
    }
    helpers.push_back(source);
  }
  return {};
}

Result<std::int64_t> read_amount(const toml::node& value, double unit) {
  const double amount = value.value<double>().value_or(-1) * unit;
  if (!std::isfinite(amount) || amount < 0 || amount > 1e18) {
    return fail(Errc::BadInput, "must be a number of 0 or more, without quotes");
  }
  return static_cast<std::int64_t>(amount);
}

Result<> read_setting(std::string_view key, const toml::node& value, Config& config) {
  static constexpr std::array<std::string_view, 6> keys{"shared_helpers", "default_helpers",
                                                        "max_disk_mib",   "max_age_days",
                                                        "max_watches",    "daemon_idle_minutes"};
  if (key == "shared_helpers") return read_helpers(value, config.shared_helpers);
  if (key == "default_helpers") {
    return value.is_boolean() ? Result<>() : fail(Errc::BadInput, "must be true or false");
  }
  if (key == "max_disk_mib") {
    return read_amount(value, 1 << 20).map([&](std::int64_t bytes) {
      config.max_disk_bytes = static_cast<std::uint64_t>(bytes);
    });
  }
  if (key == "max_watches") {
    return read_amount(value, 1).map(
        [&](std::int64_t count) { config.max_watches = static_cast<std::uint64_t>(count); });
  }
  if (key == "daemon_idle_minutes") {
    return read_amount(value, 6e4).map([&](std::int64_t ms) { config.daemon_idle = Millis(ms); });
  }
  if (key == "max_age_days") {
    return read_amount(value, 864e5).map([&](std::int64_t ms) { config.max_age = Millis(ms); });
  }
  return fail(Errc::BadInput,
              fmt::format("is no setting; the nearest one is {}", nearest(key, keys)));
}

}  // namespace

Result<Config> load_config(const Home& home) {
  Config config{.shared_helpers = usual_helpers()};
  const auto path = home.config_file();
  if (home.config.empty() || !os::exists(path)) return config;
  const auto text = os::read_file(path, most_config_bytes).and_then(decode_text);
  if (!text) return fail(Errc::BadInput, fmt::format("{}: {}", path, text.error().message));
  try {
    const auto table = toml::parse(*text);
    if (!table["default_helpers"].value_or(true)) config.shared_helpers.clear();
    for (const auto& [key, value] : table) {
      if (const auto read = read_setting(key.str(), value, config); !read) {
        return fail(Errc::BadInput, fmt::format("{}, line {}: {} {}", path, key.source().begin.line,
                                                one_line(key.str(), 80), read.error().message));
      }
    }
  } catch (const toml::parse_error& error) {
    return fail(Errc::BadInput, fmt::format("{}, line {}: {}", path, error.source().begin.line,
                                            error.description()));
  }
  return config;
}

}  // namespace palms::store
