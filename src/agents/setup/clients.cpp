#include "agents/setup/clients.hpp"

#include <algorithm>

#include "agents/setup/config_io.hpp"
#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/places.hpp"
#include "os/system.hpp"

namespace palms::agents::setup {
namespace {

// Codex gives a server only HOME, LANG, PATH, SHELL, TERM, TMPDIR and the like. No secrets here.
constexpr std::string_view codex_variables =
    "PALMS_HOME XDG_CONFIG_HOME XDG_STATE_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR "
    "CODEX_HOME CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LD_LIBRARY_PATH PKG_CONFIG_PATH "
    "CMAKE_PREFIX_PATH MAKEFLAGS CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME RUSTFLAGS GOPATH GOROOT "
    "GOFLAGS JAVA_HOME GRADLE_USER_HOME ANDROID_HOME DOTNET_ROOT VIRTUAL_ENV CONDA_PREFIX "
    "PYTHONPATH PYENV_ROOT NVM_DIR NODE_OPTIONS NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR "
    "HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy SSH_AUTH_SOCK DOCKER_HOST "
    "DISPLAY WAYLAND_DISPLAY";

// Gemini CLI withholds from a server every name that looks like a secret's. These hold none.
constexpr std::string_view gemini_variables =
    "SSH_AUTH_SOCK XAUTHORITY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS DOCKER_CERT_PATH "
    "GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GOPRIVATE AWS_DEFAULT_REGION GOOGLE_CLOUD_PROJECT";

std::string in_home(std::string_view name) {
  return os::join(os::home_folder(), name);
}

std::string chosen_folder(const char* variable, const std::string& otherwise) {
  const auto folder = os::variable(variable);
  return folder.empty() ? otherwise : os::join(os::current_folder().value_or(""), folder);
}

Client claude_code() {
  const auto folder = chosen_folder("CLAUDE_CONFIG_DIR", in_home(".claude"));
  const auto state =
      os::join(chosen_folder("CLAUDE_CONFIG_DIR", os::home_folder()), ".claude.json");
  return {.name = "claude",
          .title = "Claude Code",
          .programs = {"claude"},
          .traces = {folder, state},
          .files = {{.path = state,
                     .server = ServerForm{.section = "mcpServers",
                                          .type = "stdio",
                                          .timeout = "timeout",
                                          .extras = {{"alwaysLoad", true}}}},
                    {.path = os::join(folder, "settings.json"),
                     .hooks_of = "claude",
                     .prefix = os::supports_shell_prefix(),
                     .inherited_prefix = os::variable(prefix_variable),
                     .startup = os::supports_shell_prefix() ? std::nullopt
                                                            : std::optional(Startup::GitBash)}},
          .expansions = {"${"}};
}

Client codex() {
  const auto folder = chosen_folder("CODEX_HOME", in_home(".codex"));
  // Without omit_tools_from, a call is made from a script that returns after 30 s.
  const Json extras{{"omit_tools_from", Json::array({"code_mode", "deferred"})},
                    {"env_vars", split(codex_variables, ' ')}};
  return {.name = "codex",
          .title = "Codex",
          .programs = {"codex"},
          .traces = {folder},
          .files = {{.path = os::join(folder, "config.toml"),
                     .syntax = config_edit::Syntax::Toml,
                     .server = ServerForm{.section = "mcp_servers",
                                          .timeout = "tool_timeout_sec",
                                          .timeout_unit = Millis(1000),
                                          .extras = extras},
                     .startup = os::supports_shell_prefix() ? std::optional(Startup::Codex)
                                                            : std::nullopt},
                    {.path = os::join(folder, "hooks.json"), .hooks_of = "codex"}},
          .advice =
              "Codex skips hooks until you trust them: open /hooks in Codex and trust the "
              "PALMS hooks, and again whenever they change."};
}

Client gemini_cli() {
  const auto folder = os::join(chosen_folder("GEMINI_CLI_HOME", os::home_folder()), ".gemini");
  std::vector<std::string> expansions{"${", "$GEMINI_", "$CLAUDE_PROJECT_DIR"};
  for (const auto& [name, value] : os::environment()) expansions.push_back("$" + name);
  const auto passed = split(gemini_variables, ' ');
  return {.name = "gemini",
          .title = "Gemini CLI",
          .programs = {"gemini"},
          .traces = {folder},
          .files = {{.path = os::join(folder, "settings.json"),
                     .syntax = config_edit::Syntax::JsonWithComments,
                     .server = ServerForm{.section = "mcpServers",
                                          .timeout = "timeout",
                                          .passed_variables = {passed.begin(), passed.end()}},
                     .hooks_of = "gemini",
                     .hook_timeout_unit = Millis(1)}},
          .expansions = expansions};
}

// opencode reads both of its files, so the entry stays in the one that has it.
std::string opencode_config(const std::string& folder) {
  const auto plain = os::join(folder, "opencode.json");
  const auto names_palms = [](const std::string& path) {
    const auto text = read_config(path).value_or(std::nullopt);
    return text && text->find("\"palms\"") != std::string::npos;
  };
  const auto commented = plain + "c";
  return os::exists(commented) && (names_palms(commented) || !names_palms(plain)) ? commented
                                                                                  : plain;
}

Client opencode() {
  const auto folder = os::join(os::xdg_config_folder(), "opencode");
  return {.name = "opencode",
          .title = "opencode",
          .programs = {"opencode"},
          .traces = {folder, in_home(".opencode")},
          .files = {{.path = opencode_config(folder),
                     .syntax = config_edit::Syntax::LooseJson,
                     .server = ServerForm{.section = "mcp",
                                          .type = "local",
                                          .command_is_list = true,
                                          .environment = "environment",
                                          .timeout = "timeout"}},
                    {.path = os::join(folder, "plugins/palms.js"),
                     .prefix = os::supports_shell_prefix(),
                     .plugin = true}},
          .expansions = {"{env:", "{file:"}};
}

constexpr std::string_view editor_advice = "PALMS has not been run with this client.";

Client cursor() {
  const auto folder = in_home(".cursor");
  return {.name = "cursor",
          .title = "Cursor",
          .programs = {"cursor", "cursor-agent"},
          .traces = {folder},
          .files = {{.path = os::join(folder, "mcp.json"),
                     .syntax = config_edit::Syntax::LooseJson,
                     .server = ServerForm{.section = "mcpServers"}},
                    {.path = os::join(folder, "hooks.json"),
                     .syntax = config_edit::Syntax::LooseJson,
                     .hooks_of = "cursor",
                     .groups_hooks = false,
                     .hooks_version = 1}},
          .expansions = {"${"},
          .advice = editor_advice};
}

Client vs_code() {
  const auto folder = os::join(os::application_settings_folder(), "Code");
  return {.name = "vscode",
          .title = "VS Code",
          .programs = {"code"},
          .traces = {folder},
          .files = {{.path = os::join(folder, "User/mcp.json"),
                     .syntax = config_edit::Syntax::LooseJson,
                     .server = ServerForm{.section = "servers", .type = "stdio"}},
                    {.path = in_home(".copilot/hooks/palms.json"),
                     .hooks_of = "vscode",
                     .groups_hooks = false}},
          .expansions = {"${"},
          .advice = editor_advice};
}

}  // namespace

bool Client::is_installed() const {
  const auto search_path = os::variable("PATH");
  return std::ranges::any_of(traces, os::exists) ||
         std::ranges::any_of(programs, [&](const std::string& program) {
           return !os::find_program(program, search_path).empty();
         });
}

Result<std::vector<Client>> known_clients() {
  if (!os::is_absolute(os::home_folder())) {
    return fail(Errc::NotFound, "there is no home folder to find the clients in; set HOME");
  }
  return std::vector{claude_code(), codex(), gemini_cli(), opencode(), cursor(), vs_code()};
}

}  // namespace palms::agents::setup
