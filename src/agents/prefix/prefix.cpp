#include "agents/prefix/prefix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <optional>
#include <string_view>
#include <vector>

#include "agents/off_switch.hpp"
#include "agents/prefix/codex_call.hpp"
#include "agents/prefix/git_bash_call.hpp"
#include "agents/prefix/shell_call.hpp"
#include "agents/prefix/shell_link.hpp"
#include "agents/prefix/tool_call.hpp"
#include "os/system.hpp"
#include "os/takeover.hpp"

namespace palms::agents {
namespace {

int give_up_on_call(int exit_code, std::string_view message) {
  (void)os::standard_error().write(fmt::format("palms: {}\n", message));
  return exit_code;
}

int step_aside(const std::vector<std::string>& shell_arguments) {
  const auto error = os::replace_process(shell_arguments);
  return give_up_on_call(error.code == Errc::NotFound ? 127 : 126, error.message);
}

int serve(const ClientCall& asked) {
  const auto& shell = asked.shell;
  // A keeper enters the folder by its path, which a removed one no longer has.
  if (!asked.command || is_switched_off() || !os::current_folder()) return step_aside(shell);

  // Never destroyed on the way out: that would drop the signal handlers before the exit, and wait
  // once more for a database that is locked.
  std::optional<ShellCall> call;
  try {
    if (const auto exit_code =
            call.emplace(*asked.command, asked.caller, asked.sandboxed).run(shell))
      os::exit_at_once(*exit_code);
  } catch (const std::exception& error) {
    if (call && call->handed_over()) {
      os::exit_at_once(give_up_on_call(
          1, fmt::format("internal fault: {}. The command may have run in part, and is stopped",
                         error.what())));
    }
  }
  return step_aside(shell);
}

}  // namespace

int run_prefix(std::span<const std::string> words) {
  if (words.size() == 4 && words[0] == codex_flag) return serve(call_from_codex(words.subspan(1)));
  if (words.size() == 3 && words[0] == git_bash_flag && words[2].starts_with(git_bash_script_flag))
    return serve(call_from_git_bash(words[1], words[2].substr(git_bash_script_flag.size())));
  if (words.size() != 1) {
    return give_up_on_call(2, "--shell takes one argument, the script: palms --shell 'make test'");
  }
  return serve(call_from_claude(words.front()));
}

bool is_shell_link(std::string_view name) {
  return std::ranges::count(shell_link_names, name) > 0;
}

int run_as_shell(std::string_view name, std::span<const std::string> words) {
  return serve(call_through_shell_link(name, words));
}

}  // namespace palms::agents
