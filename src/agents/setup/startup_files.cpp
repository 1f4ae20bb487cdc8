#include "agents/setup/startup_files.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "agents/prefix/codex_call.hpp"
#include "agents/setup/prefix_links.hpp"
#include "os/draft.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::agents::setup {
using config_edit::operator/;

namespace {

struct StartupFile {
  std::string variable;
  std::string value;
  std::string path;
  std::string_view text;

  // For the user's own value, from the config and from the environment.
  std::string set_name() const { return "PALMS_SET_" + variable; }
  std::string inherited_name() const { return "PALMS_INHERITED_" + variable; }
};

std::string startup_folder() {
  return os::join(os::parent_of(prefix_link()), "codex");
}

// Bash expands BASH_ENV as if it stood in double quotes.
std::string escaped_for_bash_env(std::string_view path) {
  std::string text;
  for (const char character : path) {
    if (character == '$' || character == '`' || character == '\\') text += '\\';
    text += character;
  }
  return text;
}

std::array<StartupFile, 2> startup_files() {
  const auto folder = startup_folder();
  const auto for_bash = os::join(folder, "bash_env");
  return {{{"BASH_ENV", escaped_for_bash_env(for_bash), for_bash, codex_bash_startup()},
           {"ZDOTDIR", folder, os::join(folder, ".zshenv"), codex_zsh_startup()}}};
}

config_edit::KeyPath shell_variables() {
  return {"shell_environment_policy", "set"};
}

bool names_startup_file(std::string_view value) {
  return value.ends_with("/palms/prefix/codex") || value.ends_with("/palms/prefix/codex/bash_env");
}

Result<> drop_variable(config_edit::Document& config, const std::string& name) {
  const auto path = shell_variables() / name;
  return config.has(path) ? config.erase(path) : Result<>();
}

Result<> keep_users_value(config_edit::Document& config, const StartupFile& file) {
  const auto path = shell_variables() / file.variable;
  PALMS_TRY(config.require(path, Json::value_t::string));
  const auto own = text_of(config.at(shell_variables()), file.variable);
  if (config.has(path) && !names_startup_file(own))
    PALMS_TRY(config.set(shell_variables() / file.set_name(), own));
  const auto policy = text_of(config.at({"shell_environment_policy"}), "inherit");
  const auto inherited =
      policy.empty() || policy == "all" ? os::variable(file.variable.c_str()) : std::string();
  if (names_startup_file(inherited)) return {};
  if (inherited.empty()) return drop_variable(config, file.inherited_name());
  return config.set(shell_variables() / file.inherited_name(), inherited);
}

}  // namespace

bool startup_files_are_current() {
  return std::ranges::all_of(startup_files(), [](const StartupFile& file) {
    return os::read_file(file.path, file.text.size()) == std::string(file.text);
  });
}

Result<> write_startup_files(InstallRecord& installed) {
  PALMS_TRY(installed.make_folders(startup_folder()));
  for (const auto& file : startup_files()) {
    os::Draft draft(file.path);
    PALMS_TRY(draft.write(file.text, 0644));
    PALMS_TRY(draft.publish());
  }
  return {};
}

void remove_startup_files(InstallRecord& installed) {
  for (const auto& file : startup_files()) (void)os::remove_file(file.path);
  installed.remove_own_folders(startup_folder());
}

os::Environment configured_startup(const config_edit::Document& config) {
  os::Environment variables;
  bool names_ours = false;
  for (const auto& file : startup_files()) {
    for (const auto& name : {file.variable, file.set_name(), file.inherited_name()}) {
      if (config.has(shell_variables() / name))
        variables[name] = text_of(config.at(shell_variables()), name);
    }
    names_ours |= names_startup_file(text_of(config.at(shell_variables()), file.variable));
  }
  return names_ours ? variables : os::Environment();
}

Result<> put_startup(config_edit::Document& config) {
  for (const auto& file : startup_files()) {
    PALMS_TRY(keep_users_value(config, file));
    PALMS_TRY(config.set(shell_variables() / file.variable, file.value));
  }
  return {};
}

Result<> take_startup(config_edit::Document& config) {
  if (configured_startup(config).empty()) return {};
  for (const auto& file : startup_files()) {
    const auto variables = config.at(shell_variables());
    if (names_startup_file(text_of(variables, file.variable))) {
      PALMS_TRY(variables.contains(file.set_name())
                    ? config.set(shell_variables() / file.variable, variables[file.set_name()])
                    : drop_variable(config, file.variable));
    }
    PALMS_TRY(drop_variable(config, file.set_name()));
    PALMS_TRY(drop_variable(config, file.inherited_name()));
  }
  for (auto table = shell_variables(); !table.empty(); table.pop_back()) {
    if (config.has(table) && config.at(table).empty()) PALMS_TRY(config.erase(table));
  }
  return {};
}

}  // namespace palms::agents::setup
