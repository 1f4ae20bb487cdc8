#include "agents/prefix/tool_call.hpp"

#include <fmt/format.h>

#include "os/shell.hpp"
#include "shell/script.hpp"

namespace palms::agents {
namespace {

// The client supports bash and zsh, and knows them by their names.
std::string_view dialect_of_shell(std::string_view path) {
  const auto name = path.substr(path.find_last_of("/\\") + 1);
  for (const std::string_view dialect : {"bash", "zsh"}) {
    if (name.find(dialect) != std::string_view::npos) return dialect;
  }
  return {};
}

// A snapshot holds functions and options in the syntax of the shell that it is named after.
std::string_view dialect_of_snapshot(std::string_view script) {
  if (!script.starts_with("source ")) return {};
  const auto source = script.substr(0, script.find(" && "));
  if (source.find("/snapshot-zsh-") != std::string_view::npos) return "zsh";
  return source.find("/snapshot-bash-") != std::string_view::npos ? "bash" : "";
}

std::string value_in(const os::Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? std::string() : found->second;
}

// Empty for the system's usual shell. An empty `dialect` takes either.
std::string users_shell(std::string_view dialect, const os::Environment& environment) {
  const auto places = value_in(environment, "PATH") + ":/usr/local/bin:/usr/bin:/bin";
  for (const auto* variable : {"CLAUDE_CODE_SHELL", "SHELL"}) {
    const auto shell = value_in(environment, variable);
    const auto spoken = dialect_of_shell(shell);
    if (spoken.empty() || (!dialect.empty() && spoken != dialect)) continue;
    if (auto found = os::find_program(shell, places); !found.empty()) return found;
  }
  return dialect == "zsh" ? os::find_program("zsh", places) : std::string();
}

}  // namespace

std::optional<std::string> tool_call_command(std::string_view script) {
  if (script.find(" && pwd -P >") == std::string_view::npos) return std::nullopt;
  const auto commands = shell::simple_commands(script);
  if (commands.size() < 2) return std::nullopt;
  const auto& last = commands.back();
  const auto& words = commands[commands.size() - 2].words;
  if (last.words != std::vector<std::string>{"pwd", "-P"} || last.redirected_to.size() != 1 ||
      words.size() < 2 || words.front() != "eval") {
    return std::nullopt;
  }
  return fmt::format("{}", fmt::join(words.begin() + 1, words.end(), " "));
}

std::vector<std::string> shell_invocation(const std::string& script, bool is_tool_call,
                                          const os::Environment& environment) {
  auto dialect = dialect_of_snapshot(script);
  // Hooks and servers are written for sh, and zsh splits words differently.
  if (dialect.empty() && !is_tool_call) dialect = "bash";
  return os::shell_arguments(users_shell(dialect, environment), false, script, environment);
}

ClientCall call_from_claude(const std::string& script) {
  const auto command = tool_call_command(script);
  return {.command = command,
          .shell = shell_invocation(script, command.has_value(), os::environment()),
          .sandboxed = os::variable("SANDBOX_RUNTIME") == "1"};
}

}  // namespace palms::agents
