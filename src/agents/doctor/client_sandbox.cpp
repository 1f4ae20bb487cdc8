#include "agents/doctor/client_sandbox.hpp"

#include <fmt/format.h>

#include "agents/setup/config_io.hpp"
#include "client/session.hpp"
#include "config_edit/document.hpp"
#include "os/path.hpp"
#include "os/system.hpp"

namespace palms::agents::doctor {
namespace {

constexpr std::string_view what_is_off =
    "a shell call cannot reach the state folder, so it is not listed or logged, and its stale "
    "writes are not repaired. Failed steps are still named; hooks and MCP tools work";
constexpr std::string_view way_round = "have long commands run with spawn_task";

Json setting_in(const std::string& path, config_edit::Syntax syntax,
                const config_edit::KeyPath& key) {
  const auto text = setup::read_config(path).value_or(std::nullopt).value_or("");
  const auto config = config_edit::Document::parse(path, text, syntax);
  return config ? config->at(key) : Json();
}

std::optional<Finding> claude_sandbox(const setup::ConfigFile& users) {
  const auto here = os::current_folder().value_or(os::home_folder());
  constexpr std::string_view local = ".claude/settings.local.json";
  // The first that says anything decides.
  for (const auto& path : {os::join(here, local), os::join(client::workspace_of(here), local),
                           os::join(here, ".claude/settings.json"), users.path}) {
    const auto enabled = setting_in(path, users.syntax, {"sandbox", "enabled"});
    if (enabled == Json(false)) break;
    if (enabled != Json(true)) continue;
    return Finding{"sandbox", Health::Warning,
                   fmt::format("{} turns the Bash sandbox on. In it {}", path, what_is_off),
                   std::string(way_round), "claude"};
  }
  return std::nullopt;
}

// It is on unless the user turns it off, so it is no cause for a warning.
std::optional<Finding> codex_sandbox(const setup::ConfigFile& file) {
  if (setting_in(file.path, file.syntax, {"sandbox_mode"}) == Json("danger-full-access"))
    return std::nullopt;
  return Finding{"sandbox", Health::Ok,
                 fmt::format("in Codex's sandbox {}, so {}", what_is_off, way_round), "", "codex"};
}

}  // namespace

std::optional<Finding> check_client_sandbox(const setup::Client& client) {
  for (const auto& file : client.files) {
    if (file.startup == setup::Startup::Codex) return codex_sandbox(file);
    if (file.prefix && !file.plugin) return claude_sandbox(file);
  }
  return std::nullopt;
}

}  // namespace palms::agents::doctor
