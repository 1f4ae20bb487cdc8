#include "shell/unwrap.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "shell/powershell.hpp"

namespace palms::shell {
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
    if (!posix && is_listed(lower_ascii(word), "-c -command /c //c")) {
      const auto script = joined(arguments.subspan(i + 1));
      return program == "cmd" ? script : posix_reading_of(script);
    }
    if (posix && word.starts_with('-') && !word.starts_with("--") &&
        word.find('c') != std::string::npos) {
      return arguments[i + 1];
    }
  }
  return {};
}

using Commands = std::vector<SimpleCommand>;

void unwrap_all(const Commands& commands, const std::string& scope, int depth, Commands& found);

void unwrap_words(Argv words, const std::string& scope, int depth, Commands& found) {
  if (words.empty() || depth > deepest_wrapping) return;
  const auto program = bare_program_name(words.front());
  const auto arguments = words.subspan(1);
  if (const auto* wrapper = std::ranges::find(known_wrappers, program, &Wrapper::name);
      wrapper != std::end(known_wrappers)) {
    return unwrap_words(wrapped_command(*wrapper, arguments), scope, depth + 1, found);
  }
  if (const auto script = inner_script(program, arguments); !script.empty()) {
    const auto inner = program == "eval" ? scope : fmt::format("{}[{}:", scope, found.size());
    return unwrap_all(simple_commands(script), inner, depth + 1, found);
  }
  found.push_back({.words = {words.begin(), words.end()}, .scope = scope});
  if (program != "find") return;
  for (auto at = arguments.begin(); at != arguments.end(); ++at) {
    if (*at != "-exec" && *at != "-execdir") continue;
    const auto end = std::find_if(at, arguments.end(),
                                  [](const auto& word) { return word == ";" || word == "+"; });
    unwrap_words({at + 1, end}, scope, depth + 1, found);
    if (end == arguments.end()) break;
    at = end;
  }
}

void unwrap_all(const Commands& commands, const std::string& scope, int depth, Commands& found) {
  for (const auto& command : commands) {
    if (!command.redirected_to.empty())
      found.push_back({.redirected_to = command.redirected_to, .scope = scope + command.scope});
    unwrap_words(command.words, scope + command.scope, depth, found);
  }
}

}  // namespace

std::vector<SimpleCommand> unwrapped(const std::vector<SimpleCommand>& commands) {
  Commands found;
  unwrap_all(commands, "", 0, found);
  return found;
}

std::size_t start_of_wrapped(Argv argv) {
  const auto program = bare_program_name(argv.front());
  if (!is_listed(program, "env timeout nice stdbuf nohup time")) return 0;
  const auto inner =
      wrapped_command(*std::ranges::find(known_wrappers, program, &Wrapper::name), argv.subspan(1));
  const auto own = argv.first(argv.size() - inner.size());
  const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
  if (inner.empty() || (program == "env" && std::ranges::any_of(own, is_option))) return 0;
  return own.size() + start_of_wrapped(inner);
}

std::string bare_program_name(std::string_view path) {
  auto name = lower_ascii(program_in(path));
  if (name.ends_with(".exe")) name.resize(name.rfind('.'));
  return name;
}

}  // namespace palms::shell
