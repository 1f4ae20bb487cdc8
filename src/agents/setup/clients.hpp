// The agent clients that PALMS can set up: where each keeps its configs, and what goes in them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "base/result.hpp"
#include "base/time.hpp"
#include "config_edit/syntax.hpp"

namespace palms::agents::setup {

constexpr std::string_view server_name = "palms";
constexpr const char* prefix_variable = "CLAUDE_CODE_SHELL_PREFIX";

// The form of an MCP server's entry.
struct ServerForm {
  std::string section;           // the key that holds all servers
  std::string type;              // empty: left out
  bool command_is_list = false;  // the program and its arguments in one list
  std::string environment = "env";
  std::string timeout;  // empty: the client has none that is known
  Millis timeout_unit{1};
  std::vector<std::string> passed_variables;  // which the client would withhold from a server
  Json extras = Json::object();               // a list is added to what the user has there
};

// The start-up files through which the prefix gets into a shell.
enum class Startup { Codex, GitBash };

struct ConfigFile {
  std::string path;
  config_edit::Syntax syntax = config_edit::Syntax::Json;
  std::optional<ServerForm> server;
  std::string hooks_of;  // the client whose hooks go here
  Millis hook_timeout_unit{1000};
  bool groups_hooks = true;  // each under a matcher, as in Claude Code
  int hooks_version = 0;     // that the file must state; 0 for none
  bool prefix = false;
  std::string inherited_prefix;  // from the environment, which a setting would override
  std::optional<Startup> startup;
  bool plugin = false;  // the whole file is the opencode plugin
};

struct Client {
  std::string_view name;  // on the command line
  std::string_view title;
  std::vector<std::string> programs;  // any of them on PATH shows that it is installed
  std::vector<std::string> traces;    // and so does any of these paths
  std::vector<ConfigFile> files;
  // What the client expands inside a config's strings, with no way to escape it.
  std::vector<std::string> expansions;
  std::string_view advice;  // for after a set-up

  // No client is ever run to find out.
  bool is_installed() const;
};

// For this process's environment. Fails when there is no home folder.
Result<std::vector<Client>> known_clients();

}  // namespace palms::agents::setup
