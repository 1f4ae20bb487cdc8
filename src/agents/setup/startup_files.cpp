#include "agents/setup/startup_files.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include "agents/prefix/codex_call.hpp"
#include "agents/prefix/git_bash_call.hpp"
#include "os/draft.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/places.hpp"

namespace palms::agents::setup {
using config_edit::operator/;

namespace {

struct StartupFile {
  std::string variable;
  std::string value;
  std::string path;
  std::string text;

  // For the user's own value, from the config and from the environment.
  std::string set_name() const { return "PALMS_SET_" + variable; }
  std::string inherited_name() const { return "PALMS_INHERITED_" + variable; }
};

std::string startup_folder(Startup kind) {
  return os::join(os::user_data_folder(), startup_folder_name(kind));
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

std::vector<StartupFile> startup_files(Startup kind, const std::string& program = {}) {
  const auto folder = startup_folder(kind);
  const auto for_bash = os::join(folder, "bash_env");
  const auto bash_env = escaped_for_bash_env(for_bash);
  if (kind == Startup::GitBash)
    return {{"BASH_ENV", bash_env, for_bash, git_bash_startup(program)}};
  return {{"BASH_ENV", bash_env, for_bash, std::string(codex_bash_startup())},
          {"ZDOTDIR", folder, os::join(folder, ".zshenv"), std::string(codex_zsh_startup())}};
}

config_edit::KeyPath shell_variables(Startup kind) {
  if (kind == Startup::GitBash) return {"env"};
  return {"shell_environment_policy", "set"};
}

bool names_startup_file(std::string_view value) {
  return value.find("/palms/prefix/") != std::string_view::npos;
}

Result<> erase_if_present(config_edit::Document& config, const config_edit::KeyPath& path) {
  return config.has(path) ? config.erase(path) : Result<>();
}

Result<> keep_users_value(config_edit::Document& config, const config_edit::KeyPath& table,
                          const StartupFile& file) {
  PALMS_TRY(config.require(table / file.variable, Json::value_t::string));
  const auto own = text_of(config.at(table), file.variable);
  if (config.has(table / file.variable) && !names_startup_file(own))
    PALMS_TRY(config.set(table / file.set_name(), own));
  const auto policy = text_of(config.at({"shell_environment_policy"}), "inherit");
  const auto inherited =
      policy.empty() || policy == "all" ? os::variable(file.variable.c_str()) : std::string();
  if (names_startup_file(inherited)) return {};
  if (inherited.empty()) return erase_if_present(config, table / file.inherited_name());
  return config.set(table / file.inherited_name(), inherited);
}

}  // namespace

std::string startup_folder_name(Startup kind) {
  return kind == Startup::GitBash ? "palms/prefix/git-bash" : "palms/prefix/codex";
}

bool startup_files_are_current(Startup kind, const std::string& program) {
  return std::ranges::all_of(startup_files(kind, program), [](const StartupFile& file) {
    return os::read_file(file.path, file.text.size()) == file.text;
  });
}

Result<> write_startup_files(Startup kind, const std::string& program, InstallRecord& installed) {
  PALMS_TRY(installed.make_folders(startup_folder(kind)));
  for (const auto& file : startup_files(kind, program)) {
    os::Draft draft(file.path);
    PALMS_TRY(draft.write(file.text, 0644));
    PALMS_TRY(draft.publish());
  }
  return {};
}

void remove_startup_files(Startup kind, InstallRecord& installed) {
  for (const auto& file : startup_files(kind)) (void)os::remove_file(file.path);
  installed.remove_own_folders(startup_folder(kind));
}

os::Environment configured_startup(const config_edit::Document& config, Startup kind) {
  const auto& table = config.at(shell_variables(kind));
  os::Environment variables;
  bool names_ours = false;
  for (const auto& file : startup_files(kind)) {
    for (const auto& name : {file.variable, file.set_name(), file.inherited_name()}) {
      if (table.contains(name)) variables[name] = text_of(table, name);
    }
    names_ours |= names_startup_file(text_of(table, file.variable));
  }
  return names_ours ? variables : os::Environment();
}

Result<> put_startup(config_edit::Document& config, Startup kind) {
  const auto table = shell_variables(kind);
  for (const auto& file : startup_files(kind)) {
    PALMS_TRY(keep_users_value(config, table, file));
    PALMS_TRY(config.set(table / file.variable, file.value));
  }
  return {};
}

Result<> take_startup(config_edit::Document& config, Startup kind) {
  auto variables = configured_startup(config, kind);
  if (variables.empty()) return {};
  auto table = shell_variables(kind);
  for (const auto& file : startup_files(kind)) {
    if (names_startup_file(variables[file.variable])) {
      PALMS_TRY(variables.contains(file.set_name())
                    ? config.set(table / file.variable, variables[file.set_name()])
                    : config.erase(table / file.variable));
    }
    PALMS_TRY(erase_if_present(config, table / file.set_name()));
    PALMS_TRY(erase_if_present(config, table / file.inherited_name()));
  }
  for (; !table.empty(); table.pop_back()) {
    if (config.at(table).empty()) PALMS_TRY(erase_if_present(config, table));
  }
  return {};
}

}  // namespace palms::agents::setup
