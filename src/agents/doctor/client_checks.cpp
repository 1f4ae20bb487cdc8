#include "agents/doctor/doctor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "agents/doctor/client_sandbox.hpp"
#include "agents/doctor/probes.hpp"
#include "agents/setup/hook_entries.hpp"
#include "agents/setup/prefix_links.hpp"
#include "agents/setup/rewrite.hpp"
#include "agents/setup/startup_files.hpp"
#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/shell.hpp"

namespace palms::agents::doctor {
namespace {

// What a client's configs say of PALMS.
struct Links {
  std::set<std::string> programs;
  std::optional<setup::ConfiguredServer> server;
  std::optional<setup::ConfiguredHook> start_hook;
  std::optional<std::string> hook_program;
  std::optional<std::string> plugin;  // its program
  std::optional<std::string> prefix;  // its program
  bool uses_shell_link = false;
  os::Environment startup;  // the variables that name the start-up files
  bool hooks_disabled = false;
};

Result<std::string> text_in(const setup::ConfigFile& file) {
  return setup::read_config(file.path).map(
      [](const auto& content) { return content.value_or(""); });
}

bool is_in(const Json& list, std::string_view text) {
  return list.is_array() && std::find(list.begin(), list.end(), Json(text)) != list.end();
}

void gather_hooks(const config_edit::Document& config, const setup::ConfigFile& file,
                  Links& links) {
  for (const auto& hook : setup::configured_hooks(config, file)) {
    links.programs.insert(hook.program);
    links.hook_program = hook.program;
    if (lower_ascii(hook.event()) == "sessionstart") links.start_hook = hook;
    if (is_in(config.at({"hooksConfig", "disabled"}), hook.command)) links.hooks_disabled = true;
  }
}

// Each client has switches of its own, and no other client's file has those keys.
void gather_switches(const config_edit::Document& config, Links& links) {
  if (config.at({"disableAllHooks"}) == Json(true) ||
      config.at({"hooksConfig", "enabled"}) == Json(false) ||
      config.at({"features", "hooks"}) == Json(false)) {
    links.hooks_disabled = true;
  }
  if (links.server && is_in(config.at({"mcp", "excluded"}), setup::server_name))
    links.server->disabled = true;
}

Result<> gather_links(const setup::ConfigFile& file, Links& links) {
  const auto text = text_in(file);
  PALMS_TRY(text);
  if (file.plugin) {
    links.plugin = setup::plugin_program(*text);
    if (links.plugin) links.programs.insert(*links.plugin);
    links.uses_shell_link = links.plugin && file.prefix;
    return {};
  }
  const auto config = config_edit::Document::parse(file.path, *text, file.syntax);
  PALMS_TRY(config);
  if (file.server) links.server = setup::configured_server(*config, *file.server);
  if (links.server) links.programs.insert(links.server->program);
  if (file.prefix) links.prefix = setup::configured_prefix(*config);
  if (links.prefix) links.programs.insert(*links.prefix);
  if (file.startup) links.startup = setup::configured_startup(*config, *file.startup);
  if (!file.hooks_of.empty()) gather_hooks(*config, file, links);
  gather_switches(*config, links);
  return {};
}

constexpr const char* prefix_success = "passes bytes and exit code";

// Empty where there is neither.
std::string users_bash_or_zsh() {
  const auto chosen = os::variable("SHELL");
  const auto name = os::file_name_of(chosen) == "zsh" ? chosen : "bash";
  // On Windows this finds Git Bash, which is rarely on PATH.
  const auto shell = os::shell_arguments(name, false, "", os::environment()).front();
  return os::is_absolute(shell) && os::exists(shell)
             ? shell
             : os::find_program(shell, os::variable("PATH"));
}

class ClientCheck {
 public:
  ClientCheck(Sandbox& sandbox, const setup::Client& client)
      : sandbox_(sandbox),
        client_(client),
        set_up_(fmt::format("run `palms setup {}`", client.name)) {}

  Findings findings() && {
    if (read_configs() && is_set_up() && check_programs()) {
      for (const auto& file : client_.files) check_entries(file);
      check_server();
      check_hooks();
      check_prefix();
      for (const auto& file : client_.files) check_startup(file);
      if (auto finding = check_client_sandbox(client_)) findings_.push_back(std::move(*finding));
    }
    return std::move(findings_);
  }

 private:
  void note(std::string check, Health health, std::string detail, std::string fix = {}) {
    findings_.push_back(
        {std::move(check), health, std::move(detail), std::move(fix), std::string(client_.name)});
  }

  void judge(const std::string& check, const Result<>& result, const std::string& success) {
    if (result) return note(check, Health::Ok, success);
    note(check, Health::Broken, result.error().message,
         set_up_ + "; if that and the other fixes do not help, install palms afresh");
  }

  bool read_configs() {
    for (const auto& file : client_.files) {
      const auto read = gather_links(file, links_);
      if (!read) note("config", Health::Broken, read.error().message, "correct that file");
    }
    return findings_.empty();
  }

  bool is_set_up() {
    if (links_.programs.empty()) note("config", Health::Warning, "not set up", set_up_);
    return !links_.programs.empty();
  }

  bool check_programs() {
    bool sound = true;
    for (const auto& program : links_.programs) {
      const auto tried = try_program(sandbox_, program);
      sound = sound && tried;
      if (tried) note("program", Health::Ok, program);
      if (!tried) note("program", Health::Broken, program + ": " + tried.error().message, set_up_);
    }
    return sound;
  }

  // Whatever a set-up would still change is missing or out of date, timeouts included.
  void check_entries(const setup::ConfigFile& file) {
    const auto text = text_in(file).value_or("");
    const auto rewrite = setup::with_palms(file, text, program_in(file));
    if (!rewrite) {
      return note("config", Health::Broken, rewrite.error().message,
                  "correct that, and " + set_up_);
    }
    std::vector<std::string> keys;
    for (const auto& edit : rewrite->edits) keys.push_back(config_edit::dotted(edit.path));
    if (file.plugin) keys.emplace_back("the plugin");
    if (rewrite->text == text) {
      note("config", Health::Ok, file.path);
    } else {
      note("config", Health::Broken,
           fmt::format("{}: missing or out of date: {}", file.path, fmt::join(keys, ", ")),
           set_up_);
    }
    if (!rewrite->note.empty()) {
      note("prefix", Health::Warning, "another shell prefix is set, so shell calls bypass PALMS",
           fmt::format("take {} out, and {}", setup::prefix_variable, set_up_));
    }
  }

  std::string program_in(const setup::ConfigFile& file) const {
    if (file.plugin && links_.plugin) return *links_.plugin;
    if (file.server && links_.server) return links_.server->program;
    return links_.hook_program.value_or(*links_.programs.begin());
  }

  void check_server() {
    if (!links_.server) return;
    if (links_.server->disabled) {
      return note("mcp", Health::Warning, "the server is switched off", "enable it in the client");
    }
    judge("mcp", try_server(sandbox_, *links_.server), "answers the handshake");
  }

  void check_hooks() {
    const std::string success = "answers";
    if (links_.hooks_disabled) {
      note("hook", Health::Warning, "hooks are switched off", "enable them in the client");
    } else if (links_.start_hook) {
      judge("hook",
            try_hook(sandbox_, sandbox_.in_shell(links_.start_hook->command),
                     links_.start_hook->event()),
            client_.advice.empty() ? success : fmt::format("{}. {}", success, client_.advice));
    } else if (links_.plugin) {
      judge("hook", try_hook(sandbox_, {*links_.plugin, "hook", "opencode"}, "session.start"),
            success);
    }
  }

  void check_prefix() {
    if (links_.prefix) judge("prefix", try_prefix(sandbox_, *links_.prefix), prefix_success);
    const auto shell = users_bash_or_zsh();
    if (links_.uses_shell_link && !shell.empty()) {
      judge("prefix", try_shell_link(sandbox_, setup::shell_link(os::file_name_of(shell))),
            prefix_success);
    }
  }

  void check_startup(const setup::ConfigFile& file) {
    if (!file.startup || links_.startup.empty()) return;
    // On Windows a hook may spell the path in another way.
    const auto program = links_.server ? links_.server->program : program_in(file);
    if (!setup::startup_files_are_current(*file.startup, program)) {
      return note("prefix", Health::Broken, "its start-up files are missing or out of date",
                  set_up_);
    }
    if (const auto shell = users_bash_or_zsh(); !shell.empty())
      judge("prefix", try_startup_file(sandbox_, shell, links_.startup), prefix_success);
  }

  Sandbox& sandbox_;
  const setup::Client& client_;
  std::string set_up_;
  Links links_;
  Findings findings_;
};

}  // namespace

Findings check_client(Sandbox& sandbox, const setup::Client& client) {
  if (client.is_installed()) return ClientCheck(sandbox, client).findings();
  return {{"config", Health::Skipped, "not installed", "", std::string(client.name)}};
}

}  // namespace palms::agents::doctor
