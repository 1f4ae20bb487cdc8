#include "runner/local/command.hpp"

#include <algorithm>
#include <array>

#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/shell.hpp"
#include "runner/local/remaining_tree.hpp"

namespace palms::runner {
namespace {

// An editor that waits for a person. One that a script has chosen, such as `true`, is left alone.
bool needs_a_person(std::string_view editor) {
  static constexpr std::array<std::string_view, 17> editors{
      "",      "vi", "vim", "nvim", "gvim",   "nano", "pico",   "emacs",  "emacsclient",
      "micro", "hx", "kak", "code", "cursor", "subl", "editor", "notepad"};
  return std::ranges::find(editors, os::file_name_of(editor.substr(0, editor.find(' ')))) !=
         editors.end();
}

// Nobody is there to close an editor or a pager, or to wait for a buffer to fill.
void prevent_hangs(const task::Contract& contract, os::Environment& environment) {
  environment.try_emplace("PYTHONUNBUFFERED", "1");
  for (const auto* name : {"GIT_EDITOR", "EDITOR", "VISUAL"}) {
    if (auto& editor = environment[name]; needs_a_person(editor)) editor = "false";
  }
  // Were it unset, setting it would outrank a script's own `GIT_EDITOR=true git rebase -i`.
  if (const auto editor = environment.find("GIT_SEQUENCE_EDITOR");
      editor != environment.end() && needs_a_person(editor->second)) {
    editor->second = "false";
  }
  if (contract.interactive != task::Interactive::Pty) return;
  for (const auto* name : {"GIT_PAGER", "PAGER", "MANPAGER"}) environment[name] = "cat";
  environment.try_emplace("TERM", "xterm-256color");
}

void add_own_variables(const protocol::Launch& launch, const task::Contract& contract,
                       os::Environment& environment) {
  prevent_hangs(contract, environment);
  environment["PALMS_CALLER"] = launch.manifest.caller;
  environment[std::string(run_id_variable)] = launch.manifest.run_id;
  // As `cd` would. A PWD that already leads there keeps the links in it.
  const auto pwd = environment.find("PWD");
  if (pwd != environment.end() && pwd->second != contract.cwd &&
      os::real_path(pwd->second).value_or("") != contract.cwd) {
    pwd->second = contract.cwd;
  }
}

}  // namespace

os::Program program_for(const protocol::Launch& launch, const task::Contract& contract) {
  os::Program program{.arguments = contract.command,
                      .environment = os::environment(),
                      .folder = contract.cwd,
                      .ignored_signals = launch.policy.ignored_signals,
                      .mark = std::string(run_id_variable) + "=" + launch.manifest.run_id};
  if (launch.policy.adds_variables) add_own_variables(launch, contract, program.environment);
  for (const auto& [name, value] : contract.env) {
    if (value) {
      program.environment[name] = *value;
    } else {
      program.environment.erase(name);
    }
  }
  if (contract.command.empty()) {
    program.arguments =
        os::shell_arguments(contract.shell, contract.login, contract.script, program.environment,
                            contract.interactive != task::Interactive::No);
  } else if (contract.login) {
    program.arguments = os::login_arguments(contract.shell, contract.command, program.environment);
  }
  return program;
}

}  // namespace palms::runner
