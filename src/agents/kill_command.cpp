#include "agents/kill_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string>

#include "base/text.hpp"
#include "task/script.hpp"

namespace palms::agents {
namespace {

using Argv = std::span<const std::string>;

constexpr int deepest_wrapping = 8;

// A program that runs the rest of its arguments as a command.
struct Wrapper {
  std::string_view name;
  std::string_view valued_options;  // those that take the next word, with spaces between
  std::string_view inert_options;   // those with which it runs nothing
  std::size_t operands = 0;         // its own, before the command
};

constexpr Wrapper known_wrappers[] = {
    {"sudo", "-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir", "-l --list"},
    {"doas", "-u -C", ""},
    {"xargs", "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs", ""},
    {"timeout", "-k -s --kill-after --signal", "", 1},
    {"env", "-u -C --unset --chdir", ""},
    {"nice", "-n --adjustment", ""},
    {"stdbuf", "-i -o -e", ""},
    {"time", "-f -o", ""},
    {"exec", "-a", ""},
    {"command", "", "-v -V"},
    {"builtin", "", ""},
    {"nohup", "", ""},
    {"setsid", "", ""},
    {"busybox", "", ""}};

bool is_listed(std::string_view word, std::string_view list) {
  const auto listed = split(list, ' ');
  return !word.empty() && std::ranges::find(listed, word) != listed.end();
}

std::string bare_program_name(std::string_view path) {
  auto name = lower_ascii(path.substr(path.find_last_of("/\\") + 1));
  if (name.ends_with(".exe")) name.resize(name.rfind('.'));
  return name;
}

bool sends_a_signal(std::string_view program, Argv arguments) {
  // To pkill, -s names a session.
  const std::string_view signal_options = program == "pkill" ? "--signal" : "-s -n --signal";
  for (std::size_t i = 0; i < arguments.size() && arguments[i] != "--"; ++i) {
    const auto& word = arguments[i];
    if (is_listed(word, "-0 --signal=0 -l -L --list --table --help --version /?")) return false;
    if (word == "-s0" && program != "pkill") return false;
    if (is_listed(word, signal_options) && i + 1 < arguments.size() && arguments[i + 1] == "0")
      return false;
  }
  return true;
}

Argv wrapped_command(const Wrapper& wrapper, Argv arguments) {
  std::size_t at = 0;
  for (; at < arguments.size(); ++at) {
    const auto& word = arguments[at];
    if (is_listed(word, wrapper.inert_options)) return {};
    if (!word.starts_with('-') && word.find('=') == std::string::npos) break;
    if (is_listed(word, wrapper.valued_options)) ++at;
  }
  return arguments.subspan(std::min(at + wrapper.operands, arguments.size()));
}

// The text that this program runs as a script; else empty.
std::string inner_script(std::string_view program, Argv arguments) {
  const auto joined = [](Argv words) { return fmt::format("{}", fmt::join(words, " ")); };
  if (program == "eval") return joined(arguments);
  if (program == "trap" && !arguments.empty()) return arguments.front();
  const bool posix = is_listed(program, "sh bash dash zsh ksh ash su");
  if (!posix && !is_listed(program, "pwsh powershell cmd")) return {};
  for (std::size_t i = 0; i + 1 < arguments.size(); ++i) {
    const auto& word = arguments[i];
    if (!posix && is_listed(lower_ascii(word), "-c -command /c //c"))
      return joined(arguments.subspan(i + 1));
    if (posix && word.starts_with('-') && !word.starts_with("--") &&
        word.find('c') != std::string::npos) {
      return arguments[i + 1];
    }
  }
  return {};
}

bool script_kills(std::string_view script, int depth);

bool command_kills(Argv words, int depth) {
  if (words.empty() || depth > deepest_wrapping) return false;
  const auto program = bare_program_name(words.front());
  auto arguments = words.subspan(1);
  if (is_listed(program, "kill pkill killall taskkill stop-process"))
    return sends_a_signal(program, arguments);
  if (const auto* wrapper = std::ranges::find(known_wrappers, program, &Wrapper::name);
      wrapper != std::end(known_wrappers)) {
    return command_kills(wrapped_command(*wrapper, arguments), depth + 1);
  }
  if (program != "find") return script_kills(inner_script(program, arguments), depth + 1);
  for (auto at = arguments.begin(); at != arguments.end(); ++at) {
    if (*at != "-exec" && *at != "-execdir") continue;
    const auto end = std::find_if(at, arguments.end(),
                                  [](const auto& word) { return word == ";" || word == "+"; });
    if (command_kills({at + 1, end}, depth + 1)) return true;
    if (end == arguments.end()) break;
    at = end;
  }
  return false;
}

bool script_kills(std::string_view script, int depth) {
  return std::ranges::any_of(task::simple_commands(script), [&](const auto& command) {
    return command_kills(command.words, depth);
  });
}

}  // namespace

bool runs_kill(std::string_view script) {
  return script_kills(script, 0);
}

}  // namespace palms::agents
